"""Gives the service a copy of the program that its users can rely on.

A virtual environment in a home directory or under /tmp will not do: the sandbox cannot see it,
and root must not run code that a user can change.
"""

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import padseatd
from padseatd.files import FileError
from padseatd.install.changes import Changes, File, Tree

HOME = Path("/opt/padseatd")
COMMANDS = {"padseatd": "padseatd.main", "padseatctl": "padseatd.cli.main"}
PACKAGE = Path(padseatd.__file__).resolve().parent

_OUT_OF_REACH = ("/home", "/var/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media")


def shipped(folder: str) -> Path:
    """A folder of system files: inside a wheel, or beside the package in a checkout."""
    in_wheel = PACKAGE / "share" / folder
    return in_wheel if in_wheel.exists() else PACKAGE.parent / folder


def is_fit_to_serve(path: Path) -> bool:
    """Return whether all can read the folder, and only root can change it or the way to it."""
    real = path.resolve()
    if any(real.is_relative_to(place) for place in _OUT_OF_REACH):
        return False
    way = [real, *real.parents, *path.absolute().parents]
    within = [entry for entry in real.rglob("*") if entry.exists()]
    return all(os.stat(part).st_mode & stat.S_IROTH for part in way) and all(
        status.st_uid == 0 and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        for status in map(os.stat, way + within)
    )


def launchers(python: Path) -> Tree:
    return {
        f"bin/{name}": File(f"#!{python}\nfrom {module} import main\n\nmain()\n".encode(), 0o755)
        for name, module in COMMANDS.items()
    }


def serving_python(changes: Changes) -> Path:
    """The interpreter that the units run. The program is copied to /opt if it has to be."""
    python, in_venv = Path(sys.executable), sys.prefix != sys.base_prefix
    code = [python, PACKAGE, Path(sys.prefix if in_venv else sysconfig.get_path("purelib"))]
    if all(is_fit_to_serve(path) for path in code if path.exists()):
        return python
    changes.make_folder(HOME.parent)
    if (status := HOME.parent.stat()).st_uid or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise FileError(
            f"others than root can write to {HOME.parent}, and so could change what runs as root; "
            f"run 'sudo chown root {HOME.parent}; sudo chmod go-w {HOME.parent}'"
        )
    aside = Path(changes.enter_context(TemporaryDirectory(prefix=".padseatd-", dir=HOME.parent)))
    draft, former = aside / "draft", aside / "former"
    subprocess.run([_system_python(), "-m", "venv", "--without-pip", draft], check=True)
    _copy_program(*draft.glob("lib/python*/site-packages"))
    if HOME.exists():
        shutil.move(HOME, former)
        changes.on_failure(shutil.move, former, HOME)
    draft.rename(HOME)
    changes.on_failure(shutil.rmtree, HOME)
    changes.apply(HOME, launchers(HOME / "bin/python"))
    return HOME / "bin/python"


def _system_python() -> Path:
    """The copied extension modules work with this version of Python only."""
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for python in (Path(sys.executable).resolve(), Path("/usr/bin", name)):
        if python.exists() and is_fit_to_serve(python):
            return python
    raise FileError(
        f"the service cannot use {sys.executable}, which is not a system-wide Python; "
        "install padseatd with /usr/bin/python3, as scripts/install does"
    )


def _copy_program(site: Path) -> None:
    for file in _files_of("padseatd", set()):
        source = Path(str(file.locate()))
        # A .pth file, as of an editable installation, would lead back to the user's own code.
        if ".." not in file.parts and file.suffix != ".pth" and source.is_file():
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, site / file)
    shutil.copytree(PACKAGE, site / PACKAGE.name, dirs_exist_ok=True)
    for folder in ("config", "systemd", "udev-rules"):
        shutil.copytree(shipped(folder), site / PACKAGE.name / "share" / folder, dirs_exist_ok=True)
    for path in site.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)


def _files_of(name: str, seen: set[str]) -> Iterator[metadata.PackagePath]:
    """List the files of a distribution, its requirements, and the screen's extra if installed."""
    seen.add(name)
    yield from metadata.files(name) or ()
    for requirement in metadata.requires(name) or ():
        needed = re.split(r"[^\w.-]", requirement, maxsplit=1)[0].lower()
        extra = re.search(r"extra == .(\w+)", requirement)
        if (not extra or (name, extra[1]) == ("padseatd", "screen")) and needed not in seen:
            with suppress(
                metadata.PackageNotFoundError
            ):  # It is optional, or for another platform.
                yield from _files_of(needed, seen)
