"""A launcher's pause menu that reorders the players, over any game.

Guide on any seat opens it. Left and right on the d-pad move whoever presses them by one seat.
Guide or East closes it. It draws on the terminal, where a launcher would draw over the game.
"""

import time
from contextlib import suppress

from padseatd.client import Button, Frame, FrameClient, errors

NAME = "Pause menu"
STEPS = {Button.DPAD_LEFT: -1, Button.DPAD_RIGHT: 1}


def draw(frame: Frame) -> None:
    places = (f"{seat.seat}: {seat.device_name or '-'}" for seat in frame.snapshot.seats)
    print("Paused |", " | ".join(places), flush=True)


def work_menu(seats: FrameClient, frame: Frame) -> bool:
    """Return whether it stays open."""
    for seat in frame.snapshot.players:
        pressed = frame.pads[seat.seat].pressed
        if pressed & (Button.GUIDE | Button.EAST):
            return False
        for button, step in STEPS.items():
            if button in pressed and 1 <= seat.seat + step <= len(frame.snapshot.seats):
                seats.submit(seats.client.swap(seat.seat, seat.seat + step)).result()
                return True
    return True


def main() -> None:
    with FrameClient() as seats:
        seats.submit(seats.client.intercept(NAME, guide=True)).result()
        print("Press Guide for the menu.", flush=True)
        while True:
            frame = seats.poll()
            held = frame.snapshot.interception
            is_open = held is not None and held.name == NAME and held.all_input
            if is_open and frame.events:
                draw(frame)
            try:
                if frame.connected and held is None:  # A player's leave gesture has ended it.
                    seats.submit(seats.client.intercept(NAME, guide=True)).result()
                guide = any(Button.GUIDE in pad.pressed for pad in frame.pads.values())
                if (wanted := work_menu(seats, frame) if is_open else guide) != is_open:
                    seats.submit(seats.client.intercept(NAME, True, all_input=wanted)).result()
                    if not wanted:
                        print("Back to the game.", flush=True)
            except errors.PadseatError as error:  # The game may have locked the seats.
                print(error, flush=True)
            time.sleep(1 / 60)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        try:
            main()
        except errors.PadseatError as error:
            raise SystemExit(str(error)) from None
