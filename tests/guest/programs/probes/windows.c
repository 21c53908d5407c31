/* windows.exe xinput|dinput */
#define COBJMACROS
#define DIRECTINPUT_VERSION 0x0800
#include <dinput.h>
#include <stdio.h>
#include <xinput.h>

enum { MAX_PADS = 16, FAR_ENOUGH = 20000, TURNS_BETWEEN_LOOKS = 60 };

static char line[4096];
static IDirectInput8A *direct_input;
static IDirectInputDevice8A *devices[MAX_PADS];
static int device_count, has_lost_one;

static void add(int held, const char *name) {
    if (held)
        sprintf(line + strlen(line), " %s", name);
}

static void add_axis(int value, const char *name) {
    if (abs(value) > FAR_ENOUGH)
        sprintf(line + strlen(line), " %s%c", name, value > 0 ? '+' : '-');
}

static void read_xinput(void) {
    static const char *const buttons[16] = {
        "dpad_up", "dpad_down", "dpad_left", "dpad_right", "start", "select", "left_stick",
        "right_stick", "left_shoulder", "right_shoulder", "", "", "south", "east", "west", "north"};
    static int rumbling[XUSER_MAX_COUNT];
    for (int slot = 0, bars = 0; slot < XUSER_MAX_COUNT; slot++) {
        XINPUT_STATE state;
        if (XInputGetState(slot, &state) != ERROR_SUCCESS)
            continue;
        for (; bars < slot; bars++)
            strcat(line, "|");
        XINPUT_GAMEPAD pad = state.Gamepad;
        strcat(line, " ");
        for (int bit = 0; bit < 16; bit++)
            add(pad.wButtons & 1 << bit, buttons[bit]);
        add_axis(pad.sThumbLX, "left_x");
        add_axis(-pad.sThumbLY, "left_y");
        add_axis(pad.sThumbRX, "right_x");
        add_axis(-pad.sThumbRY, "right_y");
        add_axis(pad.bLeftTrigger << 7, "left_trigger");
        add_axis(pad.bRightTrigger << 7, "right_trigger");
        if (rumbling[slot] != !!(pad.wButtons & XINPUT_GAMEPAD_Y)) {
            rumbling[slot] ^= 1;
            XInputSetState(slot, &(XINPUT_VIBRATION){rumbling[slot] ? 0xC000 : 0, 0});
        }
    }
}

static BOOL CALLBACK open_device(const DIDEVICEINSTANCEA *found, void *unused) {
    IDirectInputDevice8A **device = &devices[device_count];
    /* A pad that is still arriving cannot be opened. The next look finds it. */
    if (FAILED(IDirectInput8_CreateDevice(direct_input, &found->guidInstance, device, NULL)))
        return DIENUM_CONTINUE;
    device_count++;
    IDirectInputDevice8_SetDataFormat(*device, &c_dfDIJoystick2);
    IDirectInputDevice8_Acquire(*device);
    return device_count < MAX_PADS;
}

static BOOL CALLBACK count_device(const DIDEVICEINSTANCEA *found, void *count) {
    return ++*(int *)count < MAX_PADS;
}

/* DirectInput tells a game nothing of a new pad, so the game has to look. */
static void look_for_devices(void) {
    int count = 0;
    IDirectInput8_EnumDevices(direct_input, DI8DEVCLASS_GAMECTRL, count_device, &count,
                              DIEDFL_ATTACHEDONLY);
    if (count == device_count && !has_lost_one)
        return;
    has_lost_one = 0;
    for (; device_count; device_count--)
        IDirectInputDevice8_Release(devices[device_count - 1]);
    IDirectInput8_EnumDevices(direct_input, DI8DEVCLASS_GAMECTRL, open_device, NULL,
                              DIEDFL_ATTACHEDONLY);
}

static void read_dinput(void) {
    static const char *const buttons[] = {"south", "east", "west", "north", "left_shoulder",
        "right_shoulder", "select", "start", "left_stick", "right_stick"};
    static const char *const hat[] = {"dpad_up", "dpad_right", "dpad_down", "dpad_left"};
    for (int index = 0; index < device_count; index++) {
        DIJOYSTATE2 state;
        strcat(line, index ? "| " : " ");
        IDirectInputDevice8_Poll(devices[index]);
        if (FAILED(IDirectInputDevice8_GetDeviceState(devices[index], sizeof state, &state))) {
            add(has_lost_one = 1, "gone");
            continue;
        }
        for (int button = 0; button < 10; button++)
            add(state.rgbButtons[button], buttons[button]);
        for (DWORD quarter = 0; quarter < 4; quarter++)
            add(state.rgdwPOV[0] == 9000 * quarter, hat[quarter]);
        add_axis(state.lX - 32767, "left_x");
        add_axis(state.lY - 32767, "left_y");
        add_axis(state.lRx - 32767, "right_x");
        add_axis(state.lRy - 32767, "right_y");
        /* As on Windows, the triggers share an axis. */
        add(state.lZ > 32767 + FAR_ENOUGH, "left_trigger+");
        add(state.lZ < 32767 - FAR_ENOUGH, "right_trigger+");
    }
}

int main(int argc, char **argv) {
    static char shown[sizeof line] = "nothing yet";
    int wants_xinput = !strcmp(argv[1], "xinput");
    if (!wants_xinput)
        DirectInput8Create(GetModuleHandleA(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8A,
                           (void **)&direct_input, NULL);
    for (unsigned turn = 0;; turn++, Sleep(50)) {
        if (!wants_xinput && turn % TURNS_BETWEEN_LOOKS == 0)
            look_for_devices();
        line[0] = '\0';
        wants_xinput ? read_xinput() : read_dinput();
        if (strcmp(line, shown)) {
            printf("PADS%s END\n", strcpy(shown, line));
            fflush(stdout);
        }
    }
}
