"""What is in each package of dist/, and what its distribution's linter says."""

import subprocess
import sys
from pathlib import Path

import pytest

from padseatd import __version__
from padseatd.cli import manuals
from padseatd.install import manifest
from tests.guest.vm import CHECKOUT

DEB, RPM, ARCH = (
    CHECKOUT / "dist" / name.format(__version__)
    for name in ("padseatd_{}_all.deb", "padseatd-{}-1.noarch.rpm", "padseatd-{}-1-any.pkg.tar.zst")
)


def output(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(params=[DEB, RPM, ARCH], ids=["deb", "rpm", "arch"])
def tree(request, tmp_path):
    if request.param == DEB:
        output("dpkg-deb", "--extract", DEB, tmp_path)
    else:
        output("bsdtar", "-xpf", request.param, "-C", tmp_path, "--exclude=^.[A-Z]*")
    return tmp_path


def test_it_holds_the_manifest(tree):
    expected = manifest.packaged(Path("/usr"), Path("/usr/bin/python3"), manuals.files())
    for name, entry in expected.items():
        if "/man/" in name:
            assert output("gzip", "-dc", tree / f"{name}.gz").startswith(".TH")
        elif "/zsh/" in name:
            assert list(tree.glob(f"usr/share/zsh/*/{Path(name).name}"))
        else:
            path = tree / name
            assert (path.read_bytes(), path.stat().st_mode & 0o777) == entry, name


def test_it_is_all_in_usr_and_says_nothing_of_the_builder(tree):
    for path in (path for path in tree.rglob("*") if path.is_file()):
        assert path.is_relative_to(tree / "usr") and not path.is_relative_to(tree / "usr/local")
        assert (path.owner(), path.stat().st_mode & 0o022) == ("root", 0)
        assert not any(bytes(p) in path.read_bytes() for p in (CHECKOUT, Path(sys.prefix))), path


def test_its_commands_run_its_own_code(tree):
    (site,) = tree.glob("usr/lib/python3*/*-packages")
    line = ["env", f"PYTHONPATH={site}", sys.executable, "-v", tree / "usr/bin/padseatctl"]
    result = subprocess.run([*line, "--version"], capture_output=True, text=True)
    assert __version__ in result.stdout and f"{site}/padseatd/cli/main.py" in result.stderr


def test_each_names_the_libraries_and_looks_after_the_service():
    rpm = output("rpm", "--query", "--package", "--requires", "--scripts", RPM)
    arch = output("bsdtar", "-xOf", ARCH, ".PKGINFO", ".INSTALL")
    deb = output("dpkg-deb", "--info", DEB, "control", "postinst")
    assert "python3dist(evdev) >= 1.9.1" in rpm
    assert "depend = python-evdev>=1.9.1" in arch
    assert "python3-evdev (>= 1.9.1)" in deb
    for text in (rpm, arch, deb):
        assert "--global enable padseatd-notify.service" in text and "@SITE@" not in text


def test_the_linters_find_no_error():
    assert "E: " not in output("lintian", "--fail-on=error", DEB)
    assert " 0 errors" in output("rpmlint", "-r", CHECKOUT / "packaging/rpm/rpmlintrc", RPM)
