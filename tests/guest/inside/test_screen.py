"""The controllers screen over a full-screen game under sway, opened by its gesture."""

import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from evdev import ecodes

from padseatd.cli.screen.drawing import theme
from padseatd.client import Button
from padseatd.protocol import names
from tests.guest.rig import system
from tests.guest.rig.bluetooth import BluetoothXbox
from tests.waiting import eventually

GAME = """import pygame, time
pygame.display.init()
window = pygame.display.set_mode((0, 0), pygame.FULLSCREEN)
while not pygame.event.get(pygame.QUIT):
    window.fill("#123456"), pygame.display.flip(), time.sleep(2)"""
FIRST_CARDS_EDGE = "66,300"
SLOW = 120


class Sway:
    def __init__(self, stack):
        self._stack, self._options = stack, system.as_user("alice")
        runtime = Path(f"/run/user/{system.output('id -u', 'alice')}")
        self.env = self._options["env"]
        self.env["XDG_RUNTIME_DIR"] = str(runtime)
        # The guest lacks dbus-user-session, which would start the user's bus.
        address = f"unix:path={runtime}/desktop-bus"
        self.start("dbus-daemon", "--session", f"--address={address}")
        eventually((runtime / "desktop-bus").exists, "the session bus listens")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = address
        self.start("sway", "-c", os.devnull, WLR_BACKENDS="headless", WLR_RENDERER="pixman")
        (display,) = eventually(lambda: list(runtime.glob("wayland-?")), "sway starts")
        (control,) = eventually(lambda: list(runtime.glob("sway-ipc.*")), "sway listens")
        self.env |= {"WAYLAND_DISPLAY": display.name, "SWAYSOCK": str(control)}

    def start(self, *command, **environment):
        process = subprocess.Popen(command, **self._options | {"env": self.env | environment})
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)

    def ask(self, *command):
        return subprocess.check_output(command, **self._options | {"text": False})

    def shows(self, colour):
        def pixel():
            return (
                "#" + self.ask("grim", "-g", f"{FIRST_CARDS_EDGE} 1x1", "-t", "ppm", "-")[-3:].hex()
            )

        eventually(lambda: pixel() == colour, pixel, deadline=SLOW, period=0.5)

    @property
    def windows(self):
        def below(node):
            return [node] if node.get("app_id") else [w for n in node["nodes"] for w in below(n)]

        return below(json.loads(self.ask("swaymsg", "-t", "get_tree")))


def test_the_gesture_opens_it_over_a_game_to_reorder_and_to_pair(couch, alice):
    first, second = couch.join(couch.add(), 1), couch.join(couch.add(), 2)
    wireless = couch.keep(BluetoothXbox())
    players = [seat.player for seat in couch.poll().snapshot.players]
    with ExitStack() as stack:
        stack.callback(lambda: print(system.output("journalctl -t padseatd-notify")))
        sway = Sway(stack)
        sway.start("/opt/padseatd/bin/python", "-c", GAME, SDL_FRAMEBUFFER_ACCELERATION="opengles2")
        user, desktop = "systemctl --user", "WAYLAND_DISPLAY SWAYSOCK DBUS_SESSION_BUS_ADDRESS"
        sway.ask(*f"{user} import-environment {desktop}".split())
        sway.ask(*f"{user} start padseatd-notify".split())
        stack.callback(sway.ask, *f"{user} stop padseatd-notify".split())
        stack.callback(sway.ask, *f"{user} unset-environment {desktop}".split())
        sway.shows("#123456")
        sway.ask("swaymsg", "fullscreen", "enable")
        eventually(lambda: b"org.padseatd.Notify" in sway.ask("busctl", "--user", "--acquired"))
        heard = [couch.virtual(seat) for seat in (1, 2)]

        second.press(Button.GUIDE | Button.SELECT)
        couch.until(lambda state: state.interception, "the screen takes the input")
        sway.shows(theme.PANEL)
        on_top = [
            own["app_id"] for own in sway.windows if own["focused"] and own["fullscreen_mode"]
        ]
        assert on_top == ["org.padseatd.Controllers"]
        second.release(Button.GUIDE | Button.SELECT)
        first.press(Button.NORTH)
        sway.shows(theme.seat_colour(1))
        first.release(Button.NORTH)

        for button in (Button.SOUTH, Button.SOUTH, Button.START):
            second.tap(button)
        couch.until(lambda state: [seat.player for seat in state.players] == players[::-1])
        second.press(Button.NORTH)
        sway.shows(theme.seat_colour(1))
        second.release(Button.NORTH)

        wireless.enter_pairing_mode()
        second.tap(Button.DPAD_RIGHT), second.tap(Button.SOUTH)
        eventually(lambda: wireless.state.get("Trusted"), "it is paired", deadline=SLOW, period=1)
        couch.join(wireless.listed_by(couch), 3)
        second.press(Button.NORTH)
        sway.shows(theme.seat_colour(1))
        second.release(Button.NORTH)

        second.press(Button.EAST)
        couch.until(lambda state: not state.interception, "the screen closes")
        sway.shows("#123456")
        second.release(Button.EAST), second.tap(Button.SOUTH)
        eventually(lambda: len(heard[0].keys) >= 2, "the game hears its new player 1")
        assert heard[0].keys == [(ecodes.BTN_SOUTH, 1), (ecodes.BTN_SOUTH, 0)]
        chord = (ecodes.BTN_SELECT, ecodes.BTN_MODE)
        assert sorted(heard[1].keys) == [(code, value) for code in chord for value in (0, 1)]


def test_the_chosen_kind_needs_no_root_and_outlasts_a_stop(couch, alice):
    def games_see(ids):
        eventually(lambda: [ids in str(pad) for pad in system.virtual_pads().values()] == [True])

    couch.join(couch.add(), 1)
    choose = f"busctl call {names.NAME} {names.ROOT} {names.MANAGER} SetPadKind s"
    assert system.run(f"{choose} dualsense", "bob", check=False).returncode
    try:
        system.run(f"{choose} dualsense", "alice")
        games_see("054C:0CE6")
        system.start_afresh()
        games_see("054C:0CE6")
    finally:
        system.run(f"{choose} xbox")
    games_see("0003:045E:")
