"""What must be remembered about Bluetooth devices through a crash or a reboot.

Each note is an empty file with an address in its name, so none can be half written, and
udev-rules/72-padseatd-keys.rules can test for it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from padseatd import errors

Task = Literal["let-in", "remove"]
"""What is left to do with a device, should we die now."""

ADDRESS = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")


class Notes:
    def __init__(self, state: Path, runtime: Path | None = None) -> None:
        self._unfinished = state / "unfinished"
        self._no_keys = state / "no-keys"
        self._runtime = runtime

    @property
    def unfinished(self) -> list[tuple[Task, str]]:
        return [
            (task, path.name.removeprefix(f"{task}-"))
            for task in get_args(Task)
            for path in self._unfinished.glob(f"{task}-*")
        ]

    def begin(self, task: Task, address: str) -> None:
        _create(self._unfinished / f"{task}-{address}")

    def finish(self, task: Task, address: str) -> None:
        _delete(self._unfinished / f"{task}-{address}")

    def withhold_keys(self, address: str) -> None:
        """From now on the desktop gets no keys from this device, whether or not we run."""
        _create(self._no_keys / address)

    def allow_keys(self, address: str) -> None:
        _delete(self._no_keys / address)

    @contextmanager
    def withholding_all_keys(self, but: Iterable[str]) -> Iterator[None]:
        """This covers a device that changes its address as it pairs. `but` spares the user's."""
        try:
            if self._runtime:
                for address in but:
                    _create(self._runtime / "spared" / address)
                _create(self._runtime / "pairing")
            yield
        finally:
            self.stop_withholding_all_keys()

    def stop_withholding_all_keys(self) -> None:
        if self._runtime:
            for path in [self._runtime / "pairing", *self._runtime.glob("spared/*")]:
                _delete(path)


def _create(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o770)  # padseatd-restore.service reaches the notes through our group.
        path.touch()
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise errors.Failed(f"{path.parent} cannot be written: {error.strerror}") from None


def _delete(path: Path) -> None:
    with suppress(OSError):  # A note that stays is acted on once more, which does no harm.
        path.unlink()
