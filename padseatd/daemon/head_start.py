"""Gets seated pads to their virtual pads again after a crash, before the daemon has even loaded.

The daemon leaves a note of what the relay is doing, and its successor hands that to the new relay.
Once loaded, it replaces every part of it as usual. Imports here are time without input.
"""

import marshal
import os
from contextlib import suppress
from pathlib import Path

from padseatd import __version__, files
from padseatd.devices.hardware import ioctl
from padseatd.protocol.input_event import EV_KEY
from padseatd.relay.decoder import Rule
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AttachPad, Route, Watch
from padseatd.system import notify

NAME = "head-start"

Seats = dict[int, tuple[str, str, list[Rule], str, str]]
"""For each seat: its pad's key, node and rules, and its virtual pad's name and encoder."""


def save(runtime: Path, seats: Seats) -> None:
    with suppress(files.FileError):
        (runtime / NAME).unlink(missing_ok=True)  # An old note could give a seat to the wrong pad.
        files.write_atomically(runtime / NAME, marshal.dumps((__version__, seats)))


def resume(runtime: Path, relay: RelayLink) -> None:
    with suppress(OSError, EOFError, ValueError, TypeError, LookupError):
        note = (runtime / NAME).read_bytes()
        (runtime / NAME).unlink()  # If it does harm, it does so once.
        version, seats = marshal.loads(note)
        if version != __version__:
            return
        relay.call(Route({seat: (own[0], "") for seat, own in seats.items()}, False, {}, []))
        for seat, (key, path, rules, name, encoder) in seats.items():
            relay.call(AttachPad(seat, encoder), notify.stored()[name])
            with suppress(OSError):
                _watch(relay, key, path, rules)


def _watch(relay: RelayLink, key: str, path: str, rules: list[Rule]) -> None:
    fd = ioctl.open_node(key, path, os.O_RDONLY)
    try:
        state = ioctl.state_of(fd, [rule[:2] for rule in rules])
        # An axis reads zero until its first report.
        relay.call(Watch(key, {"": rules}, [e for e in state if e[0] == EV_KEY or e[2]]), fd)
    finally:
        os.close(fd)
