/* The floor for two ranks on UCX: active messages in C, with no engine, timed by the method in README.md.
 * usage: bare_ucx allreduce|alltoallv BYTES...
 * Prints a CSV row per size: pattern,floor,bytes,microseconds */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

enum { BATCHES = 9, FRAGMENT = (256 << 10) / sizeof(double), MOST_ADDRESS_BYTES = 1 << 14 };

static int rank, allreduce, control;
static ucp_worker_h worker;
static ucp_ep_h peer;
static double *input, *output;
static long count, arrived, calls_made;

/* The peer may be one fragment into the next call. */
static double early[FRAGMENT];
static long early_count;

static void require(int holds, const char *what) {
    if (!holds) fprintf(stderr, "rank %d: %s failed\n", rank, what), exit(1);
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static void take(const void *data, long length) {
    typedef double unaligned __attribute__((aligned(1)));
    const unaligned *values = data;
    if (allreduce) for (long i = 0; i < length; i++) output[arrived + i] = input[arrived + i] + values[i];
    else memcpy(output + (1 - rank) * count + arrived, data, length * sizeof(double));
    arrived += length;
}

static ucs_status_t on_message(void *unused, const void *header, size_t header_bytes, void *data, size_t bytes,
                               const ucp_am_recv_param_t *details) {
    if (arrived < count) take(data, bytes / sizeof(double));
    else memcpy(early, data, bytes), early_count = bytes / sizeof(double);
    return UCS_OK;
}

static void call(void) {
    const ucp_request_param_t eager = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS, .flags = UCP_AM_SEND_FLAG_EAGER};
    const double *block = input + (allreduce ? 0 : (1 - rank) * count);
    arrived = 0;
    take(early, early_count), early_count = 0;
    for (long at = 0; at < count; at += FRAGMENT) {
        long length = count - at < FRAGMENT ? count - at : FRAGMENT;
        void *request = ucp_am_send_nbx(peer, 0, NULL, 0, block + at, length * sizeof(double), &eager);
        require(!UCS_PTR_IS_ERR(request), "a send");
        if (!allreduce) memcpy(output + rank * count + at, input + rank * count + at, length * sizeof(double));
        while (arrived < at + length || (request && ucp_request_check_status(request) == UCS_INPROGRESS)) {
            ucp_worker_progress(worker);
        }
        if (request) ucp_request_free(request);
    }
}

/* Mean seconds per call, on the slower rank. */
static double batch(long calls) {
    long total = allreduce ? count : 2 * count;
    double spent = 0, other;
    for (long n = 0; n < calls; n++) {
        double value = ++calls_made + rank;
        for (long i = 0; i < total; i++) input[i] = value;
        double begin = now();
        call();
        spent += now() - begin;
    }
    for (long i = 0; i < total; i++) {
        require(output[i] == (allreduce ? 2 * calls_made + 1 : calls_made + i / count), "the check");
    }
    require(write(control, &spent, sizeof spent) > 0 && read(control, &other, sizeof other) > 0, "the meeting");
    return (spent > other ? spent : other) / calls;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double measure(long bytes) {
    count = bytes / sizeof(double);
    input = malloc(2 * bytes), output = malloc(2 * bytes);
    batch(5);
    long calls = 0.02 / batch(20) + 3;
    double means[BATCHES];
    for (int b = 0; b < BATCHES; b++) means[b] = batch(calls);
    qsort(means, BATCHES, sizeof(double), ascending);
    free(input), free(output);
    return means[BATCHES / 2];
}

static void bind_to_core(void) {
    cpu_set_t allowed, own;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    CPU_ZERO(&own);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && seen++ == rank) CPU_SET(cpu, &own);
    }
    require(sched_setaffinity(0, sizeof own, &own) == 0, "binding to a core");
}

/* With the settings that Reprise chooses for tcp lanes. */
static void join(void) {
    setenv("UCX_TCP_TX_SEG_SIZE", "262400", 0), setenv("UCX_TCP_RX_SEG_SIZE", "262400", 0);
    setenv("UCX_BCOPY_THRESH", "0", 0), setenv("UCX_ZCOPY_THRESH", "8k", 0);
    ucp_context_h context;
    require(ucp_init(&(ucp_params_t){.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM}, NULL, &context) == UCS_OK
                && ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker) == UCS_OK,
            "starting UCX");
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_CB,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = on_message};
    ucp_address_t *own;
    size_t bytes;
    static char theirs[MOST_ADDRESS_BYTES];
    ucp_ep_params_t remote = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = (ucp_address_t *)theirs};
    require(ucp_worker_set_am_recv_handler(worker, &handler) == UCS_OK && ucp_worker_get_address(worker, &own, &bytes) == UCS_OK
                && write(control, own, bytes) > 0 && read(control, theirs, sizeof theirs) > 0
                && ucp_ep_create(worker, &remote, &peer) == UCS_OK,
            "connecting");
}

int main(int argc, char **argv) {
    if (argc < 3) return fprintf(stderr, "usage: %s allreduce|alltoallv BYTES...\n", argv[0]), 2;
    allreduce = !strcmp(argv[1], "allreduce");
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "socketpair");
    rank = fork() == 0;
    control = ends[rank], close(ends[1 - rank]);
    bind_to_core();
    join();
    for (int i = 2; i < argc; i++) {
        double seconds = measure(atol(argv[i]));
        if (rank == 0) printf("%s,floor,%s,%.3f\n", argv[1], argv[i], seconds * 1e6), fflush(stdout);
    }
    _exit(0);
}
