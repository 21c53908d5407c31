"""What doctor says of a package's files, and of a bus that will not carry streams."""

import pytest

from padseatd.cli.doctor import installation
from padseatd.cli.doctor.daemon import DaemonView, ask
from padseatd.client import Client
from tests.cli.fake_machine import FakeMachine


def faults(pc, daemon):
    return [found for found in installation.check(pc.machine(), daemon, True) if found.is_fault]


async def test_a_daemon_that_answers_and_then_drops_a_stream_is_told_from_one_that_is_down(
    daemon, monkeypatch
):
    assert not (await ask(daemon.address)).drops_streams
    open_input_socket = Client.open_input_socket

    async def fall_off_the_bus(client, seat):
        daemon.kill()
        return await open_input_socket(client, seat)

    monkeypatch.setattr(Client, "open_input_socket", fall_off_the_bus)
    view = await ask(daemon.address)
    assert (view.failure, view.drops_streams) == ("", True)
    view = await ask(daemon.address)
    assert view.failure and not view.drops_streams


@pytest.mark.parametrize(("enforce", "check"), [("1", "selinux"), ("0", "bus")])
def test_selinux_is_blamed_for_a_dropped_stream_only_where_it_enforces(tmp_path, enforce, check):
    pc = FakeMachine(tmp_path)
    pc.write("sys/fs/selinux/enforce", enforce)
    assert faults(pc, DaemonView()) == []
    (finding,) = faults(pc, DaemonView(drops_streams=True))
    assert (finding.check, "semodule" in finding.remedy) == (check, enforce == "1")


def test_a_packages_files_are_found_and_are_mended_by_the_package(ctl, tmp_path):
    pc = FakeMachine(tmp_path)
    assert ctl("uninstall", "--root", tmp_path).status == 0
    assert ctl("install", "--root", tmp_path, "--prefix", "/usr").status == 0
    pc.write("etc/systemd/system/multi-user.target.wants/padseatd.service", "")
    assert faults(pc, DaemonView()) == []
    (tmp_path / "usr/lib/udev/rules.d/72-padseatd.rules").unlink()
    (finding,) = faults(pc, DaemonView())
    assert "reinstall the package" in finding.remedy
