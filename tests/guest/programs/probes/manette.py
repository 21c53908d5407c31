"""Pads in the order that libmanette offers them. It tells only whether south or east is held."""

from ctypes import CDLL, CFUNCTYPE, byref, c_uint16, c_void_p

manette, gobject, glib = map(
    CDLL, ["libmanette-0.2.so.0", "libgobject-2.0.so.0", "libglib-2.0.so.0"]
)
for maker in (manette.manette_monitor_new, manette.manette_monitor_iterate, glib.g_main_loop_new):
    maker.restype = c_void_p
NAMES = {304: " south", 305: " east"}
pads = {}


def show():
    print(f"PADS{'|'.join(pads.values())} END", flush=True)


@CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)
def on_button(pad, event, is_press):
    manette.manette_event_get_button(c_void_p(event), byref(code := c_uint16()))
    name = NAMES.get(code.value, "")
    pads[pad] = pads[pad].replace(name, "") + (name if is_press else "")
    show()


devices = c_void_p(manette.manette_monitor_iterate(c_void_p(manette.manette_monitor_new())))
while manette.manette_monitor_iter_next(devices, byref(device := c_void_p())):
    pads[device.value] = " "
    for is_press, name in enumerate([b"button-release-event", b"button-press-event"]):
        gobject.g_signal_connect_data(device, name, on_button, c_void_p(is_press), None, 0)
show()
glib.g_main_loop_run(c_void_p(glib.g_main_loop_new(None, 0)))
