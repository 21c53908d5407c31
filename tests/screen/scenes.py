"""Every state of the screen, reached on simulated pads. As a program, it saves their pictures:

python -m tests.screen.scenes FOLDER [HEIGHT]    # home.png is docs/images/screen.png
"""

import os
import sys
from contextlib import closing
from pathlib import Path

import pygame

from padseatd.cli.screen.drawing.canvas import Canvas
from padseatd.cli.screen.drawing.layout import draw_page
from padseatd.client import Axis, Button, FrameClient
from padseatd.testing import SimulatedDaemon
from tests.cli.test_map import ODD, tap
from tests.screen.onlooker import ANSWERS, Onlooker, named, serial
from tests.waiting import eventually
from tests.wireless.fake_bluez import FakeBlueZ

ODD_NAMES = ("北通 阿修罗 手柄", "Геймпад جهاز التحكم", "W" * 120, "<b>\x1b[2J\u202eé\u0301 pad")


def all_scenes():
    """The page and the pads' states, by the scene's name."""
    with (
        SimulatedDaemon(fake_pads=True) as daemon,
        closing(FakeBlueZ(daemon)),
        closing(Onlooker(daemon.address)) as screen,
    ):
        scenes = {}
        for name in _play(daemon, screen):
            scenes[name] = (screen.page, screen.states)
        return scenes


def _play(daemon, screen):
    screen.sees("Looking for a pad")
    yield "no-pad"
    first = daemon.join("dualsense", serial=serial(1), battery=80)
    second = daemon.join("xbox360")
    daemon.join("switch-pro", serial=serial(3)).unplug()
    fourth = daemon.plug("dualshock4", serial=serial(4), battery=10)
    screen.sees("Press Cross to join")
    first.move(Axis.RIGHT_X, 0.9), first.press(Button.WEST)
    eventually(lambda: screen.states[1].buttons)
    yield "home"
    first.move(Axis.RIGHT_X, 0), first.release(Button.WEST)

    screen.choose(first, "Change order")
    screen.sees("Who is player 1?")
    second.tap(Button.SOUTH)
    screen.sees("Who is player 2?")
    yield "order"
    fourth.tap(Button.SOUTH)
    screen.sees("Who is player 3?")
    first.tap(Button.SOUTH)
    screen.sees("new seat")
    yield "order-done"
    for job in ("Switch off", "Games see", "Set up buttons"):
        screen.choose(first, job)
        screen.until(lambda page, job=job: page.title == job)
        yield job.lower().replace(" ", "-")
        first.tap(Button.EAST)

    unknown = daemon.plug(ODD)
    eventually(lambda: screen.page.instructions or tap(unknown, 299), period=1)
    yield "question"
    screen.answer_every_question(unknown)
    yield "save"
    tap(unknown, ANSWERS["east"])
    screen.sees("Nothing was saved")

    daemon.configure('seats = 8\ndevices.exempt = "Racer"')
    for name in ODD_NAMES[:3]:
        daemon.join(named("xbox360", name), battery=100, charging=True)
    daemon.join("joy-con-left", serial=serial(8), battery=55)
    daemon.plug(named("xbox360", ODD_NAMES[3])), daemon.plug(named("xbox360", "Racer"))
    screen.sees("Left to games")
    screen.choose(second, "Leave")
    screen.go_to(second, "Everybody out")
    yield "leave"
    screen.choose(second, "Player 7")
    screen.sees("has left"), screen.sees("Press A to join")
    yield "eight"

    daemon.plug("switch-pro", serial=serial(3))
    with FrameClient(daemon.address) as game:
        session = game.submit(game.client.open_session("Coin Dash")).result()
        game.submit(session.prepare()).result()
        screen.sees("The game has locked the seats")
        screen.go_to(None, "Change order")
        yield "locked"
    daemon.kill()
    screen.sees("Waiting for padseatd")
    yield "waiting"


def start_pygame():
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_mode((1, 1))


def canvas_of(scene, height):
    canvas = Canvas((height * 16 // 9, height))
    draw_page(canvas, *scene)
    return canvas


def picture_of(scene, height):
    picture = pygame.Surface((height * 16 // 9, height))
    canvas_of(scene, height).paint(picture, None)
    return picture


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    start_pygame()
    for name, scene in all_scenes().items():
        picture = picture_of(scene, int(sys.argv[2]) if sys.argv[2:] else 1080)
        pygame.image.save(picture, Path(sys.argv[1], f"{name}.png"))
