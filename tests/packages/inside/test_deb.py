"""The .deb, with Debian's own libraries."""

from pathlib import Path

import pytest

from tests.guest.rig import system
from tests.guest.rig.couch import CONFIG, MAPPINGS
from tests.guest.vm import CHECKOUT
from tests.packages.inside.playing import in_mid_game, join, plug_in

APT = "DEBIAN_FRONTEND=noninteractive apt-get --yes --no-install-recommends"
DESKTOP = "systemctl --user --machine=alice@"
LEFT = "find /etc /usr -name '*padseat*' ! -path /etc/padseatd"


@pytest.fixture(autouse=True)
def _purge(couch):
    yield
    system.run(f"! dpkg --status padseatd || {APT} purge padseatd")


@pytest.fixture
def desktop(couch):
    session = "--unit=desktop -p BindsTo=graphical-session.target sleep infinity"
    system.run(f"systemd-run --user --machine=alice@ {session}")
    yield
    system.run(f"{DESKTOP} stop desktop")


def test_install_play_and_purge(couch, desktop):
    pad, access = plug_in(couch)
    system.run("rm /usr/local/bin/padseat*")
    system.run(f"{APT} install padseatd")
    join(couch, pad)
    assert system.output("systemctl is-enabled padseatd") == "enabled"
    assert system.output("systemctl --global is-enabled padseatd-notify") == "enabled"
    assert system.output(f"{DESKTOP} is-active padseatd-notify") == "active"
    system.run("padseatctl identify 1", "alice")
    assert "Nothing is wrong" in system.output("padseatctl doctor")

    for command in (f"{system.CURRENT} install", "padseatctl uninstall"):
        assert "a package owns" in system.run(command, check=False).stderr
    assert system.output("dpkg --verify padseatd") == ""

    system.run(f"{APT} remove padseatd")
    assert system.access(pad.nodes) == access
    system.run(f"{APT} install padseatd")
    assert (system.unit("ActiveState"), system.unit("UnitFileState")) == ("active", "enabled")

    system.run(f"{APT} purge padseatd")
    assert (system.access(pad.nodes), system.virtual_pads()) == (access, {})
    assert (system.output(LEFT), system.unit("LoadState")) == ("", "not-found")
    assert system.run(f"{DESKTOP} is-active padseatd-notify", check=False).returncode


def test_upgrades_from_the_released_venv_and_from_the_package_go_unnoticed(couch):
    pad, access = plug_in(couch)
    mapping = (CHECKOUT / "tests/formats/data/mappings-1.txt").read_text()
    # The release makes a virtual pad for every seat, and the idle ones would go at the upgrade.
    own = {CONFIG: "seats = 1\n[feedback]\nrumble = false\n"} | dict.fromkeys(MAPPINGS, mapping)
    for path, text in own.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    system.run(f"{system.RELEASED} install")
    join(couch, pad)

    with in_mid_game(couch, pad):
        system.run(f"{APT} install padseatd")
    for pid in (system.helper_pid(), system.daemon_pids()[0]):
        assert Path(f"/proc/{pid}/cmdline").read_text().startswith("/usr/bin/python3")
    assert (
        system.output("find /etc /usr/local -name '*padseat*' ! -type d ! -path '*.wants/*'") == ""
    )
    assert system.output("systemctl is-enabled padseatd") == "enabled"

    with in_mid_game(couch, pad):
        system.run(f"{APT} reinstall padseatd")
    system.run(f"{APT} purge padseatd")
    assert system.access(pad.nodes) == access
    assert {path: path.read_text() for path in own} == own
