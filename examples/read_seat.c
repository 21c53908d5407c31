/* Prints each state of one seat, until the stream ends. docs/dbus.md describes the record.
 *
 *     cc -o read_seat read_seat.c $(pkg-config --cflags --libs libsystemd)
 *     ./read_seat 1
 *
 * It uses the system bus, or the bus at the address in $PADSEATD_BUS.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

enum { AVAILABLE = 0x1, GAP = 0x2 };

struct record { /* Little-endian. */
    uint16_t version, flags;
    uint32_t seat;
    uint64_t sequence, microseconds;
    uint32_t buttons;
    uint16_t sticks[4], triggers[2]; /* The sticks are signed. */
};
_Static_assert(sizeof(struct record) == 40, "a record has no padding");

static const char *const BUTTONS[] = {
    "south", "east", "west", "north", "left_shoulder", "right_shoulder", "select", "start",
    "guide", "left_stick", "right_stick", "dpad_up", "dpad_down", "dpad_left", "dpad_right",
};

static int connect_to_bus(sd_bus **bus) {
    const char *address = getenv("PADSEATD_BUS");
    int r;
    if (!address || !*address || strcmp(address, "system") == 0)
        return sd_bus_open_system(bus);
    if (strcmp(address, "session") == 0)
        return sd_bus_open_user(bus);
    if ((r = sd_bus_new(bus)) < 0 || (r = sd_bus_set_address(*bus, address)) < 0 ||
        (r = sd_bus_set_bus_client(*bus, 1)) < 0)
        return r;
    return sd_bus_start(*bus);
}

/* Returns the stream, or -1 after saying why not. */
static int open_input(sd_bus *bus, unsigned seat) {
    sd_bus_error error = SD_BUS_ERROR_NULL;
    sd_bus_message *reply = NULL;
    char path[64];
    int fd = -1, r;

    snprintf(path, sizeof path, "/org/padseatd/Seats1/seat/%u", seat);
    r = sd_bus_call_method(bus, "org.padseatd.Seats1", path, "org.padseatd.Seats1.Seat",
                           "OpenInput", &error, &reply, "");
    if (r < 0)
        fprintf(stderr, "%s: %s\n", error.name, error.message);
    else if ((r = sd_bus_message_read(reply, "h", &fd)) < 0)
        fprintf(stderr, "the reply has no stream: %s\n", strerror(-r));
    else if ((fd = fcntl(fd, F_DUPFD_CLOEXEC, 3)) < 0) /* The reply owns the original. */
        perror("fcntl");
    sd_bus_error_free(&error);
    sd_bus_message_unref(reply);
    return fd;
}

static void print(const struct record *state) {
    uint16_t flags = le16toh(state->flags);
    printf("%" PRIu64 " seat %" PRIu32 " %s%s sticks", le64toh(state->sequence),
           le32toh(state->seat), flags & AVAILABLE ? "available" : "away", flags & GAP ? " gap" : "");
    for (int i = 0; i < 4; i++)
        printf(" %d", (int16_t)le16toh(state->sticks[i]));
    printf(" triggers %d %d", le16toh(state->triggers[0]), le16toh(state->triggers[1]));
    for (size_t bit = 0; bit < sizeof BUTTONS / sizeof *BUTTONS; bit++)
        if (le32toh(state->buttons) >> bit & 1)
            printf(" %s", BUTTONS[bit]);
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv) {
    sd_bus *bus = NULL;
    struct record state;
    unsigned seat;
    ssize_t size;
    int fd, r;

    if (argc != 2 || sscanf(argv[1], "%u", &seat) != 1) {
        fprintf(stderr, "usage: read_seat SEAT\n");
        return 2;
    }
    if ((r = connect_to_bus(&bus)) < 0) {
        fprintf(stderr, "the bus cannot be reached: %s\n", strerror(-r));
        return 1;
    }
    fd = open_input(bus, seat);
    sd_bus_flush_close_unref(bus); /* The stream does not need the bus. */
    if (fd < 0)
        return 1;

    while ((size = read(fd, &state, sizeof state)) != 0) {
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0) {
            perror("read");
            return 1;
        }
        if (size != sizeof state || le16toh(state.version) != 1) {
            fprintf(stderr, "the stream has records of an unknown version\n");
            return 1;
        }
        print(&state);
    }
    return 0;
}
