"""The keys that a desktop would get. As a program, this prints a line for each key press.

It uses the real libinput, and opens devices as root, as logind does for a compositor.
"""

import ctypes
import os
import select
import subprocess
import sys
import threading

_KEYBOARD_KEY = 300


class DesktopKeys:
    def __init__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-I", __file__], stdout=subprocess.PIPE, text=True
        )
        assert self._process.stdout.readline() == "ready\n"
        self.pressed = []
        """The code of each key."""
        codes = map(int, self._process.stdout)
        self._reader = threading.Thread(target=self.pressed.extend, args=[codes], daemon=True)
        self._reader.start()

    def destroy(self):
        self._process.kill()
        self._reader.join()
        self._process.communicate()


def main():
    pointer, number = ctypes.c_void_p, ctypes.c_int
    udev, libinput = ctypes.CDLL("libudev.so.1"), ctypes.CDLL("libinput.so.10")
    udev.udev_new.restype = pointer
    for name in ("udev_create_context", "get_event", "event_get_keyboard_event"):
        getattr(libinput, f"libinput_{name}").restype = pointer

    @ctypes.CFUNCTYPE(number, ctypes.c_char_p, number, pointer)
    def open_device(path, flags, _):
        try:
            return os.open(path, flags)
        except OSError as error:
            return -error.errno

    @ctypes.CFUNCTYPE(None, number, pointer)
    def close_device(fd, _):
        os.close(fd)

    callbacks = (pointer * 2)(*(ctypes.cast(own, pointer) for own in (open_device, close_device)))
    context = pointer(
        libinput.libinput_udev_create_context(callbacks, None, pointer(udev.udev_new()))
    )
    libinput.libinput_udev_assign_seat(context, b"seat0")
    print("ready", flush=True)
    while select.select([libinput.libinput_get_fd(context)], [], []):
        libinput.libinput_dispatch(context)
        while event := pointer(libinput.libinput_get_event(context)):
            if libinput.libinput_event_get_type(event) == _KEYBOARD_KEY:
                key = pointer(libinput.libinput_event_get_keyboard_event(event))
                if libinput.libinput_event_keyboard_get_key_state(key):
                    print(libinput.libinput_event_keyboard_get_key(key), flush=True)
            libinput.libinput_event_destroy(event)


if __name__ == "__main__":
    main()
