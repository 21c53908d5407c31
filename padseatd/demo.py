"""`padseatd --demo`: the real daemon and a real client, with simulated pads."""

import math
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from padseatd import errors, files
from padseatd.cli.output import event_line, seat_table
from padseatd.client import Axis, Button, FrameClient, Snapshot
from padseatd.config import load as config_file
from padseatd.testing import SimulatedDaemon, SimulatedPad

PATIENCE = 20.0
TAKE_OVER_SECONDS = 2.0
SERIALS = ("a8:c9:fb:00:00:01", "a8:c9:fb:00:00:02")


class Story:
    def __init__(self, daemon: SimulatedDaemon, seats: FrameClient) -> None:
        self._daemon = daemon
        self._seats = seats

    def play(self) -> list[SimulatedPad]:
        """Return the pads that are left, in seat order."""
        plug, client = self._daemon.plug, self._seats.client
        self._say("Two DualSenses and two Xbox 360 pads are plugged in. Each presses South.")
        pads = [plug("dualsense", serial=serial, battery=80) for serial in SERIALS]
        pads += [plug("xbox360"), plug("xbox360")]
        for pad in pads:
            pad.tap(Button.SOUTH)
        self._expect(lambda state: len(state.players) == 4)

        self._say("Both DualSenses go to sleep, and wake in the other order.")
        for pad in pads[:2]:
            pad.unplug()
        for index in (1, 0):
            pads[index].replug(battery=75 - 20 * index)
        self._expect(lambda state: [s.device for s in state.seats] == [pad.id for pad in pads])

        self._say("The Xbox pads have no serials. Both go; one returns and presses South.")
        for pad in pads[2:]:
            pad.unplug()
        pads[3].replug().tap(Button.SOUTH)
        self._expect(lambda state: state.seat(3).link == state.seat(4).link == "lost")

        self._say("padseatd will not guess. Its player holds Start and d-pad left, for seat 4.")
        pads[3].hold(Button.START | Button.DPAD_LEFT, TAKE_OVER_SECONDS)
        self._expect(lambda state: state.seat(4).available)

        self._say("The other returns and presses South. Only one seat can be meant now.")
        pads[2].replug().tap(Button.SOUTH)
        self._expect(lambda state: state.seat(3).available)

        self._say("Player 1 plugs in a cable, and the Bluetooth link ends. Nothing is lost.")
        wireless = pads[0]
        pads[0] = plug("dualsense-usb", serial=SERIALS[0], battery=75, charging=True)
        wireless.unplug()
        self._expect(lambda state: state.seat(1).device == pads[0].id)

        self._say("Players 1 and 2 change places. Each holds Start and names the other's seat.")
        chords = (Button.START | Button.DPAD_RIGHT, Button.START | Button.DPAD_UP)
        for pad, chord in zip(pads, chords, strict=False):
            pad.press(chord)
        self._daemon.advance(TAKE_OVER_SECONDS)
        self._expect(lambda state: state.seat(1).device == pads[1].id)
        for pad, chord in zip(pads, chords, strict=False):
            pad.release(chord)
        pads[:2] = pads[1], pads[0]

        self._say("Player 2 drops out for a while, then presses South to rejoin.")
        self._seats.submit(client.drop_out(2)).result()
        pads[1].tap(Button.SOUTH)
        self._expect(lambda state: all(seat.available for seat in state.seats))
        print(f"\n{seat_table(self._daemon.snapshot)}", flush=True)
        return pads

    def linger(self, pads: list[SimulatedPad]) -> None:
        """Keep two pads moving, so that a game has input to look at."""
        print("\nStill running; Ctrl+C ends it. To connect, from another terminal:\n", flush=True)
        print(f"  export PADSEATD_BUS={self._daemon.address}\n  padseatctl monitor\n", flush=True)
        for step in count():
            # A client may unplug either pad through the Simulator, and the demo then goes on.
            with suppress(errors.UnknownDevice):
                pads[0].move(Axis.LEFT_X, math.cos(step / 10))
                pads[0].move(Axis.LEFT_Y, math.sin(step / 10))
                if step % 200 == 198:
                    pads[0].press(Button.START)
                elif step % 200 == 199:
                    pads[0].release(Button.START)
            with suppress(errors.UnknownDevice):
                pads[1].move(Axis.RIGHT_TRIGGER, step % 40 / 39)
                (pads[1].press if step % 40 < 10 else pads[1].release)(Button.WEST)
            self._print_events()
            time.sleep(0.05)

    def _say(self, text: str) -> None:
        print(f"\n# {text}", flush=True)

    def _expect(self, condition: Callable[[Snapshot], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while True:
            seen = self._print_events()
            if condition(seen) and seen.revision == self._daemon.snapshot.revision:
                self._print_events()
                return
            if time.monotonic() > deadline:
                raise errors.Failed(f"the story did not go as told:\n{self._daemon.log}")
            time.sleep(0.01)

    def _print_events(self) -> Snapshot:
        frame = self._seats.poll()
        if not frame.connected:
            raise errors.Failed(f"the demo's daemon has ended:\n{self._daemon.log}")
        for event in frame.events:
            if event.event not in ("DevicesChanged", "SeatChanged"):
                print(event_line(event), flush=True)
        return frame.snapshot


def main(config: Path | None, stay: bool) -> int:
    if config:
        config_file.load(config)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    with SimulatedDaemon() as daemon, FrameClient(daemon.address) as seats:
        story = Story(daemon, seats)
        pads = story.play()
        # The story needs the defaults, so a config applies only to what follows it.
        if config:
            daemon.configure(files.read_text(config, config_file.MAX_BYTES))
        if stay:
            with suppress(KeyboardInterrupt):
                story.linger(pads)
    return 0
