/* Times a halo exchange in a native MPI library, by the method in README.md, in four ways.
 * usage: mpi_halo halo-slow|halo-fast MODE SIDE...
 * Prints a CSV row per side, for the fastest way: pattern,way,side,microseconds */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 9, FACES = 6 };
static const double BATCH_SECONDS = 0.02;

typedef enum { TYPED_NEIGHBOURS, TYPED_MESSAGES, PACKED_NEIGHBOURS, PACKED_MESSAGES, WAYS } Way;
static const char *NAMES[] = {"typed-neighbours", "typed-messages", "packed-neighbours", "packed-messages"};

/* Edge e goes along dimension e / 2, downwards if e is even. Packing by hand sends only the split dimension's two. */
static int rank, ranks, split, n, to[FACES], from[FACES];
static long rounds, strides[3];
static double *cube, *outgoing, *incoming;
static MPI_Datatype sent[FACES], received[FACES];
static MPI_Request persistent;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static long face(int e) { return e % 2 ? n : 1; }
static long ghost(int e) { return e % 2 ? 0 : n + 1; }

/* Runs a statement for each point (i, j) of a plane across dimension d, with p at its place in plane 0. */
#define EACH_POINT(d, ...) \
    for (long i = 0, outer = strides[(d) == 0], inner = (d) == 2 ? strides[1] : 1; i < n; i++) { \
        double *row = cube + (i + 1) * outer + inner; \
        if (inner == 1) for (long j = 0; j < n; j++) { double *p = row + j; __VA_ARGS__; } \
        else for (long j = 0; j < n; j++) { double *p = row + j * inner; __VA_ARGS__; } \
    }

static void prepare(void) {
    double value = ++rounds + rank;
    for (int d = 0; d < 3; d++) EACH_POINT(d, p[strides[d]] = p[n * strides[d]] = value)
}

static void check(void) {
    for (int e = 0; e < FACES; e++) {
        EACH_POINT(e / 2, if (p[ghost(e) * strides[e / 2]] != rounds + from[e]) {
            fprintf(stderr, "rank %d: face %d is wrong\n", rank, e), MPI_Abort(MPI_COMM_WORLD, 1);
        })
    }
}

static void exchange_typed(void) {
    MPI_Request requests[2 * FACES];
    for (int e = 0; e < FACES; e++) MPI_Irecv(cube, 1, received[e], from[e], e, MPI_COMM_WORLD, &requests[e]);
    for (int e = 0; e < FACES; e++) MPI_Isend(cube, 1, sent[e], to[e], e, MPI_COMM_WORLD, &requests[FACES + e]);
    MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
}

/* Opposite faces go in one loop, and those that stay on this rank are copied meanwhile. */
static void exchange_packed(Way way) {
    MPI_Request requests[4];
    long area = (long)n * n, step = strides[split];
    for (int k = 0; k < 2 && way == PACKED_MESSAGES; k++) {
        MPI_Irecv(incoming + k * area, area, MPI_DOUBLE, from[2 * split + k], k, MPI_COMM_WORLD, &requests[k]);
    }
    EACH_POINT(split, outgoing[i * n + j] = p[step]; outgoing[area + i * n + j] = p[n * step])
    for (int k = 0; k < 2 && way == PACKED_MESSAGES; k++) {
        MPI_Isend(outgoing + k * area, area, MPI_DOUBLE, to[2 * split + k], k, MPI_COMM_WORLD, &requests[2 + k]);
    }
    if (way == PACKED_NEIGHBOURS) MPI_Start(&persistent);
    for (int d = 0; d < 3; d++) {
        long s = strides[d];
        if (d != split) EACH_POINT(d, p[(n + 1) * s] = p[s]; p[0] = p[n * s])
    }
    if (way == PACKED_NEIGHBOURS) MPI_Wait(&persistent, MPI_STATUS_IGNORE);
    else MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    EACH_POINT(split, p[(n + 1) * step] = incoming[i * n + j]; p[0] = incoming[area + i * n + j])
}

static double batch(Way way, long calls) {
    double spent = 0, slowest;
    MPI_Barrier(MPI_COMM_WORLD);
    for (long call = 0; call < calls; call++) {
        prepare();
        double begin = now();
        if (way == TYPED_NEIGHBOURS) MPI_Start(&persistent), MPI_Wait(&persistent, MPI_STATUS_IGNORE);
        else if (way == TYPED_MESSAGES) exchange_typed();
        else exchange_packed(way);
        spent += now() - begin;
    }
    check();
    MPI_Allreduce(&spent, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest / calls;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double measure(Way way) {
    static int ones[FACES] = {1, 1, 1, 1, 1, 1};
    static MPI_Aint zeros[FACES];
    int first = way == PACKED_NEIGHBOURS ? 2 * split : 0, degree = way == PACKED_NEIGHBOURS ? 2 : FACES;
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, degree, from + first, ones, degree, to + first, ones, MPI_INFO_NULL, 0, &graph);
    persistent = MPI_REQUEST_NULL;
    if (way == TYPED_NEIGHBOURS) {
        MPI_Neighbor_alltoallw_init(cube, ones, zeros, sent, cube, ones, zeros, received, graph, MPI_INFO_NULL, &persistent);
    } else if (way == PACKED_NEIGHBOURS) {
        MPI_Neighbor_alltoall_init(outgoing, n * n, MPI_DOUBLE, incoming, n * n, MPI_DOUBLE, graph, MPI_INFO_NULL, &persistent);
    }
    batch(way, 5);
    long calls = BATCH_SECONDS / batch(way, 20) + 3;
    double means[BATCHES];
    for (int b = 0; b < BATCHES; b++) means[b] = batch(way, calls);
    qsort(means, BATCHES, sizeof(double), ascending);
    if (persistent != MPI_REQUEST_NULL) MPI_Request_free(&persistent);
    MPI_Comm_free(&graph);
    return means[BATCHES / 2];
}

static MPI_Datatype plane(int d, long index) {
    int sizes[3] = {n + 2, n + 2, n + 2}, parts[3] = {n, n, n}, starts[3] = {1, 1, 1};
    MPI_Datatype type;
    parts[d] = 1, starts[d] = index;
    MPI_Type_create_subarray(3, sizes, parts, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

int main(int argc, char **argv) {
    if (argc < 4) return fprintf(stderr, "usage: %s halo-slow|halo-fast MODE SIDE...\n", argv[0]), 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    split = strcmp(argv[1], "halo-slow") ? 2 : 0;
    for (int i = 3; i < argc; i++) {
        n = atoi(argv[i]);
        strides[2] = 1, strides[1] = n + 2, strides[0] = strides[1] * strides[1];
        MPI_Alloc_mem(strides[0] * (n + 2) * 8, MPI_INFO_NULL, &cube);
        MPI_Alloc_mem(16L * n * n, MPI_INFO_NULL, &outgoing), MPI_Alloc_mem(16L * n * n, MPI_INFO_NULL, &incoming);
        for (int e = 0; e < FACES; e++) {
            int step = e / 2 != split ? 0 : e % 2 ? 1 : ranks - 1;
            to[e] = (rank + step) % ranks, from[e] = (rank + ranks - step) % ranks;
            sent[e] = plane(e / 2, face(e)), received[e] = plane(e / 2, ghost(e));
        }
        double best = 1e9;
        Way winner = 0;
        for (Way way = 0; way < WAYS; way++) {
            double seconds = measure(way);
            if (seconds < best) best = seconds, winner = way;
        }
        if (rank == 0) printf("%s,%s,%d,%.3f\n", argv[1], NAMES[winner], n, best * 1e6), fflush(stdout);
        for (int e = 0; e < FACES; e++) MPI_Type_free(&sent[e]), MPI_Type_free(&received[e]);
        MPI_Free_mem(cube), MPI_Free_mem(outgoing), MPI_Free_mem(incoming);
    }
    return MPI_Finalize();
}
