/* A libretro core with no game. RetroArch does not tell a core which ports have a pad. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUPPORT_NO_GAME = 18, GET_RUMBLE_INTERFACE = 23, JOYPAD = 1, ANALOG = 5, NORTH = 9 };
enum { PORTS = 8, SIDE = 8 };

struct system_info {
    const char *name, *version, *extensions;
    bool needs_path, no_extraction;
};

struct av_info {
    unsigned width, height, max_width, max_height;
    float aspect;
    double frame_rate, sample_rate;
};

static bool (*environment)(unsigned, void *);
static void (*show)(const void *, unsigned, unsigned, size_t);
static void (*poll_input)(void);
static int16_t (*input)(unsigned port, unsigned device, unsigned index, unsigned id);
static bool (*set_rumble)(unsigned port, int motor, uint16_t strength);

void retro_run(void) {
    static const char *const buttons[16] = {"south", "west", "select", "start", "dpad_up",
        "dpad_down", "dpad_left", "dpad_right", "east", "north", "left_shoulder", "right_shoulder",
        "left_trigger+", "right_trigger+", "left_stick", "right_stick"};
    static const char *const axes[4] = {"left_x", "left_y", "right_x", "right_y"};
    static char shown[4096];
    static bool rumbling[PORTS];
    static uint16_t picture[SIDE * SIDE];
    char line[sizeof shown], *end = line;
    poll_input();
    for (unsigned port = 0; port < PORTS; port++) {
        end += sprintf(end, port ? "|" : " ");
        for (unsigned id = 0; id < 16; id++)
            if (input(port, JOYPAD, 0, id))
                end += sprintf(end, " %s", buttons[id]);
        for (unsigned axis = 0; axis < 4; axis++) {
            int value = input(port, ANALOG, axis / 2, axis % 2);
            if (abs(value) > 20000)
                end += sprintf(end, " %s%c", axes[axis], value > 0 ? '+' : '-');
        }
        if (rumbling[port] != !!input(port, JOYPAD, 0, NORTH))
            set_rumble(port, 0, (rumbling[port] ^= true) ? 0xC000 : 0);
    }
    if (strcmp(line, shown)) {
        printf("PADS%s END\n", strcpy(shown, line));
        fflush(stdout);
    }
    show(picture, SIDE, SIDE, SIDE * sizeof *picture);
    usleep(40000);
}

void retro_set_environment(void *call) { (environment = call)(SUPPORT_NO_GAME, &(bool){true}); }
void retro_set_video_refresh(void *call) { show = call; }
void retro_set_input_poll(void *call) { poll_input = call; }
void retro_set_input_state(void *call) { input = call; }
bool retro_load_game(void *game) { return environment(GET_RUMBLE_INTERFACE, &set_rumble); }
unsigned retro_api_version(void) { return 1; }

void retro_get_system_info(struct system_info *info) {
    *info = (struct system_info){.name = "probe", .version = "1", .extensions = ""};
}

void retro_get_system_av_info(struct av_info *info) {
    *info = (struct av_info){SIDE, SIDE, SIDE, SIDE, 1, 25, 8000};
}

#define UNUSED(name) size_t retro_##name(void) { return 0; }
UNUSED(init) UNUSED(deinit) UNUSED(reset) UNUSED(unload_game) UNUSED(load_game_special)
UNUSED(set_audio_sample) UNUSED(set_audio_sample_batch) UNUSED(set_controller_port_device)
UNUSED(serialize_size) UNUSED(serialize) UNUSED(unserialize) UNUSED(cheat_reset) UNUSED(cheat_set)
UNUSED(get_region) UNUSED(get_memory_data) UNUSED(get_memory_size)
