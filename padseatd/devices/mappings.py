"""Collections of SDL mappings: the user's files, and the table that is built into SDL."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from padseatd import files
from padseatd.devices import sdl_mapping
from padseatd.devices.layout import Layout
from padseatd.devices.node import Description
from padseatd.devices.sdl_mapping import BadMapping, Mapping

MAX_FILE_BYTES = 4 << 20
MAX_PROBLEMS = 20
"""For one file. The wrong kind of file must not fill the journal."""
DRIVER_BIT = 0x80
"""In the version's high byte. Sony's and Nintendo's drivers set it when they renumber a pad."""

# SDL would open every input device, keyboards too, so it may open no descriptor at all.
_LIST_SDL_TABLE = """import ctypes, resource, sys
sdl = ctypes.CDLL(sys.argv[1])
resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
sdl.SDL_Init(0x2000)
sdl.SDL_GameControllerMappingForIndex.restype = ctypes.c_char_p
for index in range(sdl.SDL_GameControllerNumMappings()):
    sys.stdout.buffer.write(sdl.SDL_GameControllerMappingForIndex(index) + b"\\n")"""
_SDL_HINTS = {
    "SDL_GAMECONTROLLER_USE_BUTTON_LABELS": "0",
    "SDL_JOYSTICK_DISABLE_UDEV": "1",
    "SDL_JOYSTICK_HIDAPI": "0",
}


class Mappings:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.lines: dict[bytes, list[Mapping]] = {}
        self.problems: list[str] = []

    def __len__(self) -> int:
        return sum(map(len, self.lines.values()))

    def add_text(self, text: str, source: str) -> None:
        """A bad line is skipped, and noted with its number."""
        added: dict[bytes, dict[tuple[bytes, int], list[Mapping]]] = {}
        skipped = 0
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if mapping := sdl_mapping.parse(line):
                    model = added.setdefault(sdl_mapping.model_of(mapping.guid), {})
                    model.setdefault((mapping.guid, mapping.crc), []).append(mapping)
            except BadMapping as error:
                skipped += 1
                if skipped <= MAX_PROBLEMS:
                    self.problems.append(f"{source}: line {number} is skipped: {error}")
        if skipped > MAX_PROBLEMS:
            self.problems.append(f"{source}: {skipped - MAX_PROBLEMS} more lines are skipped")
        # As in SDL: a repeated GUID's last line wins, but of other versions the first.
        for guid, model in added.items():
            ranked = [mapping for repeats in model.values() for mapping in reversed(repeats)]
            self.lines[guid] = ranked + self.lines.get(guid, [])

    def add_file(self, path: Path) -> None:
        try:
            self.add_text(files.read_text(path, MAX_FILE_BYTES, errors="replace"), str(path))
        except files.FileError as error:
            self.problems.append(str(error))

    def knows(self, description: Description) -> bool:
        return sdl_mapping.model_of(sdl_mapping.guid_of(description)) in self.lines

    def layouts_for(self, description: Description) -> Iterator[Layout]:
        """The usable ones, best first: the same version, the same name, the latest file."""
        guid, crc = sdl_mapping.guid_of(description), sdl_mapping.name_crc(description.name)
        candidates = [
            mapping
            for mapping in self.lines.get(sdl_mapping.model_of(guid), [])
            if mapping.crc in (0, crc) and not (mapping.guid[13] ^ guid[13]) & DRIVER_BIT
        ]
        for mapping in sorted(candidates, key=lambda m: (m.guid != guid, not m.crc)):
            if layout := sdl_mapping.layout_of(mapping, description, self.origin):
                yield layout


def user_mappings(config_dir: Path, *saved: Path) -> Mappings:
    """Later files win, and what `padseatctl map` saved comes last."""
    mappings = Mappings("user")
    drop_ins = sorted((config_dir / "mappings.d").glob("[!.]*.[tT][xX][tT]"))
    for path in [config_dir / "gamecontrollerdb.txt", *drop_ins, *saved]:
        if os.path.exists(path):
            mappings.add_file(path)
    return mappings


def save_mapping(path: Path, line: str) -> None:
    """Add the line to the file, in place of an earlier one for the same GUID."""
    guid = line.partition(",")[0].lower()
    earlier = files.read_text(path, MAX_FILE_BYTES, "replace") if os.path.exists(path) else ""
    kept = [old for old in earlier.splitlines() if old.partition(",")[0].lower() != guid]
    data = "\n".join([*kept, line, ""]).encode()
    if len(data) > MAX_FILE_BYTES:
        raise files.FileError(f"{path} is full; remove lines that you no longer need")
    files.write_atomically(path, data, mode=0o644, durable=True)


def builtin_mappings(cache_dir: Path | None = None) -> Mappings:
    """SDL's table, read in a child process so that SDL never lives in the daemon."""
    mappings = Mappings("SDL")
    try:
        mappings.add_text(_sdl_table(cache_dir), "SDL's table")
        mappings.problems.clear()  # Not the user's to mend.
    except (OSError, subprocess.SubprocessError, files.FileError) as error:
        mappings.problems.append(f"SDL's mapping table cannot be read: {type(error).__name__}")
    return mappings


def _sdl_table(cache_dir: Path | None) -> str:
    cache = cache_dir / "sdl-mappings.txt" if cache_dir else None
    if cache and cache.exists():
        return files.read_text(cache, MAX_FILE_BYTES, errors="replace")
    package = find_spec("sdl2dll")
    shipped = (
        Path(package.origin).parent / "dll/libSDL2-2.0.so" if package and package.origin else None
    )
    library = str(shipped) if shipped and shipped.exists() else "libSDL2-2.0.so.0"
    command = [sys.executable, "-I", "-S", "-c", _LIST_SDL_TABLE, library]
    listing = subprocess.run(command, env=_SDL_HINTS, capture_output=True, check=True, timeout=60)
    if cache:
        with suppress(files.FileError):
            files.write_atomically(cache, listing.stdout)
    return listing.stdout.decode(errors="replace")
