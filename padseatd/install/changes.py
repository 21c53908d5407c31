"""Changes to a machine that are taken back, last first, if anything fails."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from padseatd import files


class File(NamedTuple):
    data: bytes
    mode: int = 0o644


class Link(NamedTuple):
    target: str


Entry = File | Link | None
"""None is a path with nothing at it."""
Tree = dict[str, Entry]


class Changes(ExitStack):
    def on_failure(self, undo: Callable[..., object], *arguments: object) -> None:
        def leave(failure: type[BaseException] | None, *_: object) -> None:
            if failure:
                undo(*arguments)

        self.push(leave)

    def apply(self, root: Path, tree: Mapping[str, Entry]) -> None:
        for name, entry in tree.items():
            path = root / name
            if entry:
                self.make_folder(path.parent)
            if (former := _read(path)) or entry:
                _write(path, entry)
                self.on_failure(_write, path, former)

    def make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir()
            self.on_failure(path.rmdir)


def _read(path: Path) -> Entry:
    if path.is_symlink():
        return Link(str(path.readlink()))
    return File(path.read_bytes(), path.stat().st_mode & 0o7777) if path.exists() else None


def _write(path: Path, entry: Entry) -> None:
    if isinstance(entry, File):
        files.write_atomically(path, entry.data, entry.mode, durable=True)
        return
    path.unlink(missing_ok=True)
    if entry:
        path.symlink_to(entry.target)
