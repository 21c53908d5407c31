"""Pads in the order that libmanette offers them. It tells only of their buttons."""

from ctypes import CDLL, CFUNCTYPE, byref, c_uint16, c_void_p

manette, gobject, glib = map(
    CDLL, ["libmanette-0.2.so.0", "libgobject-2.0.so.0", "libglib-2.0.so.0"]
)
for maker in (manette.manette_monitor_new, manette.manette_monitor_iterate, glib.g_main_loop_new):
    maker.restype = c_void_p
NAMES = {304: "south", 305: "east", 307: "north", 308: "west", 316: "guide"}
NAMES |= {310: "left_shoulder", 311: "right_shoulder", 314: "select", 315: "start"}
NAMES |= {317: "left_stick", 318: "right_stick"}
NAMES |= {544: "dpad_up", 545: "dpad_down", 546: "dpad_left", 547: "dpad_right"}
pads = {}


def show():
    print(f"PADS{'|'.join(pads.values())} END", flush=True)


@CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
def on_button(pad, event, is_press):
    manette.manette_event_get_button(c_void_p(event), byref(code := c_uint16()))
    name = f" {NAMES.get(code.value, code.value)}"
    pads[pad] = pads[pad].replace(name, "") + (name if is_press else "")
    show()


@CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
def on_pad(monitor, pad, unused):
    pads[pad] = " "
    for is_press, name in enumerate([b"button-release-event", b"button-press-event"]):
        gobject.g_signal_connect_data(c_void_p(pad), name, on_button, c_void_p(is_press), None, 0)


monitor = c_void_p(manette.manette_monitor_new())
gobject.g_signal_connect_data(monitor, b"device-connected", on_pad, None, None, 0)
devices = c_void_p(manette.manette_monitor_iterate(monitor))
while manette.manette_monitor_iter_next(devices, byref(device := c_void_p())):
    on_pad(monitor, device, None)
show()
glib.g_main_loop_run(c_void_p(glib.g_main_loop_new(None, 0)))
