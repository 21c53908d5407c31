"""The order in which an SDL game that starts now lists the pads."""

from collections.abc import Iterator
from math import inf

from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.installation import RESTART
from padseatd.cli.doctor.machine import Input, Machine, number_of


def sdl_order(machine: Machine) -> list[Input]:
    seen = (i for i in machine.inputs if i.is_joystick and machine.is_open_to_games(i.node.path))
    return sorted(seen, key=lambda i: (number_of(i.js) if i.js else inf, number_of(i.node.path)))


def check(machine: Machine, order: list[Input], expects_seats: bool) -> Iterator[Finding]:
    virtual = [device for device in machine.inputs if device.seat]
    seats = [device.seat for device in order if device.seat]
    if not virtual:
        if expects_seats:
            remedy = f"{RESTART}; 'journalctl -u padseatd' has the cause"
            yield Finding("order", "error", "the seats have no virtual pads", remedy)
        return
    if closed := [device.node.path for device in virtual if device not in order]:
        message = f"games cannot open the seats' virtual pads: {', '.join(closed)}"
        remedy = "look for a udev rule that takes the uaccess tag or ID_INPUT_JOYSTICK from them"
        yield Finding("order", "warning", message, remedy)
    elif seats != sorted(seats):
        message = f"SDL games list the seats as {', '.join(map(str, seats))}"
        remedy = "run 'sudo systemctl stop padseatd', then start it again"
        yield Finding("order", "warning", message, remedy)
    else:
        yield Finding("order", "ok", "SDL games list the seats in order")
    for index, device in enumerate(order):
        if not device.seat and (later := next((d.seat for d in order[index:] if d.seat), None)):
            message = f"SDL games list {device.label} before seat {later}"
            remedy = "unplug it, stop and start padseatd, and plug it in once the seats exist"
            yield Finding("order", "note", message, remedy)
        elif not device.seat and any(map(machine.is_open_to_games, device.hidraw)):
            message = f"SDL may read {device.label} through hidraw, and then lists it first"
            yield Finding("order", "note", message, "start the game with SDL_JOYSTICK_HIDAPI=0")
