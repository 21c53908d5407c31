"""`map`: the choice of a pad, the dialogue, and saving."""

import asyncio
import os
import select
import socket
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from padseatd import errors
from padseatd.cli.pads import any_of, is_pad, is_unmapped
from padseatd.cli.seats import resolve
from padseatd.cli.wizard.listener import TICK, Listener
from padseatd.cli.wizard.questions import Questions
from padseatd.client import Client, Device
from padseatd.devices.node import Description, description_from_dict
from padseatd.protocol.input_event import RAW_EVENT, RawEvent
from padseatd.text import escape_controls

HELP = """Leave the sticks and triggers alone until they are asked for.
To skip a control, press Enter, or the button that you gave as South.
Type b and Enter to go back, or d and Enter to skip all the rest. Ctrl+C saves nothing."""


def map_pad(arguments: Namespace) -> int:
    # With --print the output is the mapping alone, so that it can be sent to a file.
    say = partial(print, file=sys.stderr if arguments.print else sys.stdout, flush=True)
    device, description, join, channel = asyncio.run(_open(arguments.bus, arguments.device))
    with channel:
        try:
            name = escape_controls(device.name)
            say(f"Mapping {device.id}, {name}. No game hears it meanwhile.\n{HELP}")
            questions = Dialogue(description, channel, say).run()
        except KeyboardInterrupt:
            print("\npadseatctl: nothing was saved", file=sys.stderr)
            raise
    if join and questions.given.isdisjoint(join):
        raise errors.InvalidArgument(
            "the pad could not join, so no mapping was made; "
            f"run 'padseatctl map' again, and give it {any_of(join)}"
        )
    if not questions.given:
        raise errors.InvalidArgument("every control was skipped, so no mapping was made")
    line = questions.line(description)
    try:
        print(line, flush=True)  # Before saving, so that a refusal does not waste the work.
    finally:
        if not arguments.print:
            say(asyncio.run(_save(arguments.bus, device, line)))
    return 0


class Dialogue:
    def __init__(
        self, description: Description, channel: socket.socket, say: Callable[[str], None]
    ) -> None:
        self._channel = channel
        self._say = say
        channel.setblocking(True)
        self._listener = Listener(description, self._receive())
        self._questions = Questions()
        self._keyboard = [sys.stdin.fileno()] if sys.stdin else []
        self._typed = b""

    def run(self) -> Questions:
        while question := self._questions.current:
            self._say(question.prompt)
            self._listener.restart()
            while not self._hear_keyboard() and not self._hear_pad(question.target):
                self._wait()
        return self._questions

    def _wait(self) -> None:
        ready, _, _ = select.select([self._channel.fileno(), *self._keyboard], [], [], TICK)
        if self._channel.fileno() in ready:
            self._listener.feed(self._receive(), time.monotonic())
        if self._keyboard and self._keyboard[0] in ready:
            data = b""
            with suppress(OSError):
                data = os.read(self._keyboard[0], 4096)
            self._typed = self._typed[-4096:] + data
            if not data:  # The pad alone can finish the job.
                self._keyboard = []

    def _receive(self) -> list[RawEvent]:
        if data := self._channel.recv(1 << 16):
            return list(RAW_EVENT.iter_unpack(data))
        raise errors.Failed(
            "the pad or padseatd has gone, and nothing was saved; "
            "connect the pad, and run 'padseatctl map' again"
        )

    def _hear_pad(self, target: str) -> bool:
        given = self._listener.take(target, time.monotonic())
        if given is None:
            return False
        owner = self._questions.answer(given)
        if owner == "south":
            self._skip()
        elif owner:
            self._say(f"  That is {owner} already. Try another, or skip this one.")
        else:
            self._say(f"  {given}")
        return owner in (None, "south")

    def _hear_keyboard(self) -> bool:
        while b"\n" in self._typed:
            line, _, self._typed = self._typed.partition(b"\n")
            word = line.strip().lower()
            if word in (b"", b"s", b"skip"):
                self._skip()
            elif word in (b"b", b"back"):
                self._questions.back()
            elif word in (b"d", b"done"):
                while self._questions.current:
                    self._questions.skip()
            else:
                self._say("  Enter skips, b goes back, and d skips all the rest.")
                continue
            return True
        return False

    def _skip(self) -> None:
        self._questions.skip()
        self._say("  skipped")


async def _open(
    bus: str | None, name: str | None
) -> tuple[Device, Description, list[str], socket.socket]:
    """Return the pad, its description, the buttons that join, and a socket for its raw input."""
    async with Client(bus) as client:
        devices = client.snapshot.devices
        chosen = resolve(client, name) if name is not None else _only_pad(devices).id
        description = description_from_dict(await client.describe(chosen))
        device = next((device for device in devices if device.id == chosen), None)
        if device is None or not is_pad(device):
            raise errors.UnknownDevice(f"{chosen} is no pad, and only pads can be mapped")
        return (
            device,
            description,
            client.snapshot.gestures.join,
            await client.open_raw_input(chosen),
        )


def _only_pad(devices: tuple[Device, ...]) -> Device:
    pads = [device for device in devices if is_pad(device)]
    for candidates in ([pad for pad in pads if is_unmapped(pad)], pads):
        if len(candidates) == 1:
            return candidates[0]
    if not pads:
        raise errors.Failed("no pad is connected; connect one, or try 'padseatctl doctor'")
    listing = (f"  {pad.id}  {pad.name}{' (no mapping)' * is_unmapped(pad)}" for pad in pads)
    request = f"there are {len(pads)} pads; name one, as in 'padseatctl map {pads[0].id}':"
    raise errors.InvalidArgument("\n".join([request, *listing]))


async def _save(bus: str | None, device: Device, line: str) -> str:
    async with Client(bus) as client:
        await client.save_mapping(line)
        now = next((d for d in (await client.fetch_snapshot()).devices if d.id == device.id), None)
    if now and not now.managed:
        return f"Saved, but padseatd leaves this pad alone: {escape_controls(now.note or '')}."
    return "Saved, and in effect now."
