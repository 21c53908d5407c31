"""Gets seated pads to their virtual pads again after a crash, before the daemon has even loaded.

The daemon leaves a note of what the relay is doing, and its successor hands that to the new relay.
Once loaded, it replaces all of that as usual. Imports here are time without input.
"""

import marshal
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from padseatd import __version__, files
from padseatd.devices.hardware import ioctl
from padseatd.protocol.input_event import EV_KEY
from padseatd.relay import messages
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AttachPad, Route, Watch
from padseatd.system import notify

NAME = "head-start"
PATIENCE = 0.25
"""A pad that takes longer than this to open does without a head start, so that the others go on."""


class Note(NamedTuple):
    route: Route
    pads: dict[str, Watch]
    """Pads are listed by the paths of their nodes.

    Here `state` only names the controls to query.
    """
    virtual_pads: dict[str, AttachPad]
    """Virtual pads are listed by their names in systemd's store."""


def save(runtime: Path, note: Note) -> None:
    """Raises FileError."""
    pads, virtual_pads = (
        {name: messages.encode(message) for name, message in table.items()}
        for table in (note.pads, note.virtual_pads)
    )
    content = (__version__, messages.encode(note.route), pads, virtual_pads)
    with suppress(OSError):
        (runtime / NAME).unlink()  # If the write fails, an old note must not seat the wrong pad.
    files.write_atomically(runtime / NAME, marshal.dumps(content))


def resume(runtime: Path, relay: RelayLink) -> None:
    with suppress(OSError, EOFError, ValueError, TypeError, LookupError):
        content = (runtime / NAME).read_bytes()
        # The note is used only once, so that a harmful one cannot crash every start.
        (runtime / NAME).unlink()
        version, route, pads, virtual_pads = marshal.loads(content)
        if version != __version__:
            return
        relay.call(messages.decode(route))
        for name, attach in virtual_pads.items():
            relay.call(messages.decode(attach), notify.stored()[name])
        for path, watch in pads.items():
            with suppress(OSError):
                _watch(relay, path, messages.decode(watch))


def _watch(relay: RelayLink, path: str, watch: Watch) -> None:
    signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, PATIENCE)
    try:
        fd = ioctl.open_node(watch.key, path, os.O_RDONLY)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        state = ioctl.state_of(fd, [(kind, code) for kind, code, _ in watch.state])
        # An axis reads zero until its first report.
        relay.call(watch._replace(state=[e for e in state if e[0] == EV_KEY or e[2]]), fd)
    finally:
        os.close(fd)


def _give_up(*_: object) -> NoReturn:
    raise TimeoutError
