"""The user's files of SDL mappings."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from padseatd import files
from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.layouts.layout import Layout
from padseatd.devices.layouts.sdl_mapping import BadMapping, Mapping
from padseatd.devices.node import Description

MAX_FILE_BYTES = 4 << 20
MAX_PROBLEMS = 20
"""Only this many faults of a file are reported, so that a wrong file cannot fill the journal."""
GUID_DIGITS = 32
DRIVER_BIT = 0x80
"""Sony's and Nintendo's drivers set this bit of the version's high byte as they renumber a pad."""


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
            # The wrong kind of file may have millions of lines, and the start waits for this.
            if skipped > MAX_PROBLEMS and len(line) <= GUID_DIGITS:
                skipped += line.lstrip()[:1] not in ("", "#")
                continue
            try:
                if mapping := sdl_mapping.parse(line):
                    model = added.setdefault(sdl_mapping.model_of(mapping.guid), {})
                    model.setdefault((mapping.guid, mapping.crc), []).append(mapping)
                    if mapping.misspelt and len(self.problems) < MAX_PROBLEMS:
                        cause = sdl_mapping.why_unknown(mapping.misspelt[0])
                        self.problems.append(f"{source}: line {number} is used, but {cause}")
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

    def layouts_for(self, description: Description) -> Iterator[Layout]:
        lines = self.lines.get(sdl_mapping.model_of(sdl_mapping.guid_of(description)), [])
        return usable_layouts(((self.origin, mapping) for mapping in lines), description)


def usable_layouts(
    lines: Iterable[tuple[str, Mapping]], description: Description
) -> Iterator[Layout]:
    """Try one model's mappings on the device, those for its own version and name first."""
    guid, crc = sdl_mapping.guid_of(description), sdl_mapping.name_crc(description.name)
    for origin, mapping in sorted(lines, key=lambda line: (line[1].guid != guid, not line[1].crc)):
        fits = mapping.crc in (0, crc) and not (mapping.guid[13] ^ guid[13]) & DRIVER_BIT
        if fits and (layout := sdl_mapping.layout_of(mapping, description, origin)):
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
