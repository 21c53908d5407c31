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
from importlib import metadata
from pathlib import Path

import padseatd
from padseatd.files import FileError

HOME = Path("/opt/padseatd")
COMMANDS = {"padseatd": "padseatd.main", "padseatctl": "padseatd.cli.main"}
PACKAGE = Path(padseatd.__file__).resolve().parent

_OUT_OF_REACH = ("/home", "/var/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media")


def shipped(folder: str) -> Path:
    """A folder of system files: inside a wheel, or beside the package in a checkout."""
    in_wheel = PACKAGE / "share" / folder
    return in_wheel if in_wheel.exists() else PACKAGE.parent / folder


def is_fit_to_serve(path: Path) -> bool:
    """Only root can change it, anything in it, or the way to it. Everybody can read it."""
    real = path.resolve()
    if any(real.is_relative_to(place) for place in _OUT_OF_REACH):
        return False
    way = [real, *real.parents, *path.absolute().parents]
    within = [entry for entry in real.rglob("*") if entry.exists()]
    return all(os.stat(part).st_mode & stat.S_IROTH for part in way) and all(
        status.st_uid == 0 and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        for status in map(os.stat, way + within)
    )


def serving_python() -> Path:
    """The interpreter that the units run. The program is copied to /opt if it has to be."""
    python, in_venv = Path(sys.executable), sys.prefix != sys.base_prefix
    code = [python, PACKAGE, Path(sys.prefix if in_venv else sysconfig.get_path("purelib"))]
    if all(is_fit_to_serve(path) for path in code if path.exists()):
        return python
    HOME.parent.mkdir(exist_ok=True)
    if (status := HOME.parent.stat()).st_uid or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise FileError(
            f"others than root can write to {HOME.parent}, and so could change what runs as root; "
            f"run 'sudo chown root {HOME.parent}; sudo chmod go-w {HOME.parent}'"
        )
    draft = HOME.with_name(f".{HOME.name}.new")
    shutil.rmtree(draft, ignore_errors=True)
    subprocess.run([_system_python(), "-m", "venv", "--without-pip", draft], check=True)
    (site,) = draft.glob("lib/python*/site-packages")
    _copy_program(site)
    for name, module in COMMANDS.items():
        launcher = draft / "bin" / name
        launcher.write_text(f"#!{HOME}/bin/python\nfrom {module} import main\n\nmain()\n")
        launcher.chmod(0o755)
    shutil.rmtree(HOME, ignore_errors=True)
    draft.rename(HOME)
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
    shutil.copytree(PACKAGE, site / PACKAGE.name)
    for folder in ("config", "systemd", "udev-rules"):
        shutil.copytree(shipped(folder), site / PACKAGE.name / "share" / folder, dirs_exist_ok=True)
    for distribution in _requirements("padseatd", {}).values():
        for file in distribution.files or ():
            source = Path(str(file.locate()))
            if ".." not in file.parts and source.is_file():
                (site / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, site / file)
    for path in site.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)


def _requirements(
    name: str, found: dict[str, metadata.Distribution]
) -> dict[str, metadata.Distribution]:
    for requirement in metadata.requires(name) or ():
        needed = re.split(r"[^\w.-]", requirement, maxsplit=1)[0].lower()
        if "extra ==" not in requirement and needed not in found:
            try:
                found[needed] = metadata.distribution(needed)
            except metadata.PackageNotFoundError:
                continue  # It is for another platform, or another Python.
            _requirements(needed, found)
    return found
