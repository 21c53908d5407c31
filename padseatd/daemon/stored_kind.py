"""The kind of virtual pad that was chosen from the couch. It outlasts a reboot."""

import asyncio
from pathlib import Path

import structlog

from padseatd import errors, files
from padseatd.protocol.names import DEFAULT_PAD_KIND, PAD_KINDS
from padseatd.text import excerpt, suggestion

log = structlog.get_logger()

LONGEST_FILE = 256


class StoredKind:
    def __init__(self, folder: Path) -> None:
        self.kind = DEFAULT_PAD_KIND
        self._path = folder / "pad-kind"
        self._writing = asyncio.Lock()
        try:
            if not files.is_absent(self._path):
                self.kind = checked_kind(files.read_text(self._path, LONGEST_FILE).strip().lower())
        except (files.FileError, errors.InvalidArgument) as error:
            log.warning(f"the kind of pad in {self._path} is not used: {error}")

    async def store(self, kind: str) -> None:
        async with self._writing:
            try:
                data = f"{kind}\n".encode()
                await asyncio.to_thread(files.write_atomically, self._path, data, 0o644, True)
            except files.FileError as error:
                raise errors.Failed(str(error)) from None
            self.kind = kind


def checked_kind(kind: str) -> str:
    if kind not in PAD_KINDS:
        remedy = suggestion(kind, PAD_KINDS)
        raise errors.InvalidArgument(f"{excerpt(kind)} is not a kind of pad; {remedy}")
    return kind
