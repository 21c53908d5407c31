"""An X server with no window manager, whose pixels can be read."""

import os
import struct
import subprocess
from contextlib import closing

from padseatd.cli.screen.drawing import theme
from padseatd.client import Button
from tests.cli.running import Running
from tests.waiting import eventually


class Television:
    def __init__(self, daemon, folder, stack, height=720):
        self.width, self.first_cards_edge = (
            height * 16 // 9,
            (height * 99 // 1080, height * 4 // 10),
        )
        self._file, self._stack = folder / "Xvfb_screen0", stack
        command = [
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            f"{self.width}x{height}x24",
            "-noreset",
        ]
        server = subprocess.Popen(
            [*command, "-fbdir", folder],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        foreign = ("WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
        self.env = {key: value for key, value in os.environ.items() if key not in foreign} | {
            "DISPLAY": f":{server.stdout.readline().strip()}",
            "PADSEATD_BUS": daemon.address,
            "XDG_RUNTIME_DIR": str(folder),
        }

    def start(self, command="screen", **environment):
        return self._stack.enter_context(closing(Running(command, env=self.env | environment)))

    def row(self, y, x=0, width=None):
        """The colours of one row of pixels. Xvfb keeps them in a file of the XWD format."""
        with self._file.open("rb") as file:
            header = struct.unpack(">25I", file.read(100))
            file.seek(header[0] + 12 * header[19] + y * header[12] + 4 * x)
            data = file.read(4 * (width or self.width))
        return [f"#{value & 0xFFFFFF:06x}" for (value,) in struct.iter_unpack("<I", data)]

    def shows(self, colour, x, y, period=0.02):
        eventually(lambda: self.row(y, x, 1) == [colour], lambda: self.row(y, x, 1), period=period)

    def hears(self, pad):
        """Player 1's card lights up while a button is down, and not afterwards."""
        pad.press(Button.NORTH)
        self.shows(theme.seat_colour(1), *self.first_cards_edge)
        pad.release(Button.NORTH)
        self.shows(theme.PANEL, *self.first_cards_edge)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *words], env=self.env, check=True)

    def type(self, *keys):
        self.xdotool("mousemove", "9", "9", "key", *keys)
