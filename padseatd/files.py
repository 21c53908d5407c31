"""Reading files as people save them, and writing files that are never half there."""

import codecs
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

DEFAULT_CONFIG = Path("/etc/padseatd/config.toml")


class FileError(Exception):
    """The message names the file, the cause and, where there is one, the remedy."""


def is_absent(path: Path) -> bool:
    """A broken link or a closed folder is a fault to report, not a file that nobody wrote."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def read_text(path: Path, limit: int, errors: Literal["strict", "replace"] = "strict") -> str:
    """The text with plain newlines, whatever byte order mark and line ends the file has."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise FileError(f"{path}: is larger than the limit of {limit} bytes")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes, mode: int = 0o600, durable: bool = False) -> None:
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise FileError(f"{path}: cannot be written: {error.strerror}") from None
