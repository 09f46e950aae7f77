/* A wire with a delay, between a TUN device in this network namespace and one in another.
 * usage: delay DEVICE OTHER_NAMESPACE_FILE ONE_WAY_MICROSECONDS MEGABITS. The rate holds for each direction, and 0 sets none.
 * Prints a line once both devices exist. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { PACKETS = 1024, PACKET_BYTES = 1 << 16 };

typedef struct { long due, bytes; char data[PACKET_BYTES]; } Packet;
typedef struct { Packet packets[PACKETS]; long head, tail, free; } Wire;

static Wire wires[2];

static long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}

static int device(const char *name) {
    struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
    strncpy(request.ifr_name, name, IFNAMSIZ - 1);
    int fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    if (fd < 0 || ioctl(fd, TUNSETIFF, &request) < 0) perror("/dev/net/tun"), exit(1);
    return fd;
}

int main(int argc, char **argv) {
    if (argc != 5) return fprintf(stderr, "usage: %s DEVICE OTHER_NAMESPACE_FILE ONE_WAY_MICROSECONDS MEGABITS\n", argv[0]), 2;
    struct pollfd ends[2] = {{.fd = device(argv[1])}};
    if (setns(open(argv[2], O_RDONLY), CLONE_NEWNET) < 0) perror(argv[2]), exit(1);
    ends[1].fd = device(argv[1]);
    prctl(PR_SET_TIMERSLACK, 1000);
    puts("ready"), fflush(stdout);
    for (long delay = atol(argv[3]) * 1000, megabits = atol(argv[4]);;) {
        long wake = now() + 1000000000L;
        for (int from = 0; from < 2; from++) {
            Wire *wire = &wires[from];
            while (wire->tail - wire->head < PACKETS) {
                Packet *packet = &wire->packets[wire->tail % PACKETS];
                if ((packet->bytes = read(ends[from].fd, packet->data, PACKET_BYTES)) <= 0) break;
                /* A packet gets onto the wire once the one before it is through. */
                long arrived = now();
                wire->free = (wire->free > arrived ? wire->free : arrived) + (megabits ? packet->bytes * 8000 / megabits : 0);
                packet->due = wire->free + delay, wire->tail++;
            }
            for (; wire->head < wire->tail; wire->head++) {
                Packet *packet = &wire->packets[wire->head % PACKETS];
                if (packet->due > now()) {
                    wake = packet->due < wake ? packet->due : wake;
                    break;
                }
                /* A device that is not up yet drops it, as a wire would. */
                if (write(ends[1 - from].fd, packet->data, packet->bytes) < 0) continue;
            }
            ends[from].events = wire->tail - wire->head < PACKETS ? POLLIN : 0;
        }
        long left = wake - now();
        if (left > 0) ppoll(ends, 2, &(struct timespec){left / 1000000000L, left % 1000000000L}, NULL);
    }
}
