/* The benchmark's clock and its C baseline. Descriptors are inherited, and named by number.
 *
 *   probe relay IN OUT                   copy packets: poll, read, write
 *   probe ping ROUNDS GAP_US IN OUT...   time a frame through each pair in turn; print a row of ns
 *   probe turn ROUNDS GAP_US IN OUT...   the same, but each IN is a DualSense that is turned
 *   probe sense ROUNDS GAP_US IN OUT...  the same, but with the events of a motion sensor
 *   probe dualsense IN UHID              relay a left stick to a virtual DualSense
 *   probe motion IN UHID                 relay a DualSense's motion to virtual sensors
 *   probe load FRAMES IN OUT OUT...      1000 Hz into each IN; check every record of its two OUTs
 */
#define _GNU_SOURCE
#include <linux/input.h>
#include <linux/uhid.h>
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

struct hid_input {
    uint32_t type;
    uint16_t size;
    uint8_t report[78];
} __attribute__((packed));

static void send_report(int fd, struct hid_input *input) {
    if (write(fd, input, 6 + input->size) < 0)
        fail("a report could not be written");
}

static void send_turn(int fd, long frame) {
    struct hid_input input = {UHID_INPUT2, 64, {1, 128, 128, 128, 128, [8] = 8, [33] = 128, [37] = 128}};
    for (int axis = 0; axis < 6; axis++)
        memcpy(&input.report[16 + 2 * axis], &(int16_t){position(frame)}, 2);
    send_report(fd, &input);
}

static void send_sample(int fd, long frame) {
    struct input_event events[8] = {[6] = {.type = EV_MSC, .code = MSC_TIMESTAMP, .value = frame}};
    for (int axis = 0; axis < 6; axis++)
        events[axis] = (struct input_event){.type = EV_ABS, .code = axis, .value = position(frame)};
    if (write(fd, events, sizeof events) < 0)
        fail("a sample could not be written");
}

static void send_move(int fd, long frame) { send_frame(fd, frame, 0); }

static uint32_t checksum(uint8_t prefix, const uint8_t *data, int size) {
    static uint32_t table[256];
    for (uint32_t byte = table[255] ? 256 : 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320 : 0);
    }
    uint32_t crc = table[0xFF ^ prefix] ^ 0x00FFFFFF;
    while (size--)
        crc = table[(crc ^ *data++) & 0xFF] ^ crc >> 8;
    return ~crc;
}

/* Like ours, a DualSense goes on reporting while nothing moves. */
static void relay_to_hid(int in, int uhid, int is_dualsense) {
    struct hid_input pad = {UHID_INPUT2, 78, {0x31, 0, 128, 128, 128, 128, [9] = 8, [34] = 128, [38] = 128}};
    struct hid_input sensors = {UHID_INPUT2, 12};
    struct input_event events[64];
    for (ssize_t size; (size = receive(in, events, sizeof events, is_dualsense ? 8 : -1)) >= 0;) {
        for (struct input_event *event = events; (char *)event < (char *)events + size; event++)
            if (event->type == EV_ABS && is_dualsense && event->code < 2)
                pad.report[2 + event->code] = (event->value >> 8) + 128;
            else if (event->type == EV_ABS && event->code < 6)
                memcpy(&sensors.report[2 * event->code],
                       &(int16_t){event->code < 3 ? event->value : event->value / 64}, 2);
        if (is_dualsense)
            memcpy(&pad.report[74], &(uint32_t){checksum(0xA1, pad.report, 74)}, 4);
        send_report(uhid, is_dualsense ? &pad : &sensors);
    }
}

static void ping(long rounds, long gap_us, int pairs, int *fds, void (*send)(int, long)) {
    char buffer[4096];
    for (long round = 0; round < rounds; round++)
        for (int pair = 0; pair < pairs; pair++) {
            int in = fds[2 * pair], out = fds[2 * pair + 1];
            while (receive(out, buffer, sizeof buffer, 0) > 0) {}
            sleep_until(now() + gap_us * 1000);
            int64_t start = now();
            send(in, round);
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
    else if (!strcmp(argv[1], "dualsense") || !strcmp(argv[1], "motion"))
        relay_to_hid(numbers[0], numbers[1], !strcmp(argv[1], "dualsense"));
    else if (!strcmp(argv[1], "ping") || !strcmp(argv[1], "turn") || !strcmp(argv[1], "sense"))
        ping(numbers[0], numbers[1], (argc - 4) / 2, numbers + 2,
             argv[1][0] == 't' ? send_turn : argv[1][0] == 's' ? send_sample : send_move);
    else
        load(numbers[0], (argc - 3) / 3, numbers + 1);
}
