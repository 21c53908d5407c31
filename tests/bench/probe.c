/* The benchmark's clock and its C baseline. Descriptors are inherited, and named by number.
 *
 *   probe relay IN OUT                   copy packets: poll, read, write
 *   probe ping ROUNDS GAP_US IN OUT...   time a frame through each pair in turn; print a row of ns
 *   probe load FRAMES IN OUT OUT...      1000 Hz into each IN; check every record of its two OUTs
 */
#define _GNU_SOURCE
#include <linux/input.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES_PER_EDGE = 10, WEST = 1 << 2, MAX_PADS = 8, PATIENCE_MS = 10000 };

struct record {
    uint16_t version, flags;
    uint32_t seat;
    uint64_t sequence, microseconds;
    uint32_t buttons;
    int16_t axes[6];
};

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static void sleep_until(int64_t ns) {
    struct timespec t = {ns / 1000000000, ns % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

static void fail(const char *what) {
    fprintf(stderr, "probe: %s\n", what);
    exit(1);
}

static int16_t position(long frame) { return (frame % 2 ? 1 : -1) * (10000 + frame % 10000); }
static int is_held(long frame) { return frame / FRAMES_PER_EDGE % 2; }

/* Two axes, and with `edges` every tenth frame has a button too. */
static void send_frame(int fd, long frame, int edges) {
    struct input_event events[4] = {
        {.type = EV_ABS, .code = ABS_X, .value = position(frame)},
        {.type = EV_ABS, .code = ABS_Y, .value = -position(frame)},
    };
    int count = 3;
    if (edges && frame % FRAMES_PER_EDGE == 0) {
        events[2] = (struct input_event){.type = EV_KEY, .code = BTN_X, .value = is_held(frame)};
        count = 4;
    }
    if (write(fd, events, count * sizeof *events) < 0)
        fail("a frame could not be written");
}

static ssize_t receive(int fd, void *buffer, size_t size, int timeout) {
    struct pollfd wanted = {fd, POLLIN, 0};
    return poll(&wanted, 1, timeout) == 1 ? read(fd, buffer, size) : 0;
}

static void relay(int in, int out) {
    char buffer[4096];
    for (ssize_t size; (size = receive(in, buffer, sizeof buffer, -1)) > 0;)
        if (write(out, buffer, size) < 0)
            fail("the reader has gone");
}

static void ping(long rounds, long gap_us, int pairs, int *fds) {
    char buffer[4096];
    for (long round = 0; round < rounds; round++)
        for (int pair = 0; pair < pairs; pair++) {
            int in = fds[2 * pair], out = fds[2 * pair + 1];
            while (receive(out, buffer, sizeof buffer, 0) > 0) {}
            sleep_until(now() + gap_us * 1000);
            int64_t start = now();
            send_frame(in, round, 0);
            if (receive(out, buffer, sizeof buffer, PATIENCE_MS) <= 0)
                fail("a frame never came out");
            printf("%lld%c", (long long)(now() - start), pair + 1 < pairs ? ' ' : '\n');
        }
}

static void load(long frames, int pads, int *fds) {
    long seen[2 * MAX_PADS] = {0}, wrong = 0, received = 0;
    struct record record;
    for (int stream = 0; stream < 2 * pads; stream++)
        while (receive(fds[stream / 2 * 3 + 1 + stream % 2], &record, sizeof record, 0) > 0) {}
    int64_t start = now();
    for (long frame = 0; frame <= frames; frame++) {
        /* Real pads are not in step, so spread them over the millisecond. */
        for (int pad = 0; pad < pads && frame < frames; pad++) {
            sleep_until(start + frame * 1000000 + pad * 1000000 / pads);
            send_frame(fds[3 * pad], frame, 1);
        }
        for (int stream = 0; stream < 2 * pads; stream++) {
            int fd = fds[stream / 2 * 3 + 1 + stream % 2], wait = frame == frames ? PATIENCE_MS : 0;
            while (seen[stream] < frames && receive(fd, &record, sizeof record, wait) > 0) {
                long expected = seen[stream]++;
                received++;
                wrong += record.flags != 1 || record.axes[0] != position(expected) ||
                         record.buttons != (is_held(expected) ? WEST : 0);
            }
        }
    }
    printf("%ld %ld\n", 2 * pads * frames - received, wrong);
}

int main(int argc, char **argv) {
    int numbers[64];
    if (argc < 4 || argc > 64)
        fail("see the comment at the top of probe.c");
    for (int i = 2; i < argc; i++)
        numbers[i - 2] = atoi(argv[i]);
    if (!strcmp(argv[1], "relay"))
        relay(numbers[0], numbers[1]);
    else if (!strcmp(argv[1], "ping"))
        ping(numbers[0], numbers[1], (argc - 4) / 2, numbers + 2);
    else
        load(numbers[0], (argc - 3) / 3, numbers + 1);
}
