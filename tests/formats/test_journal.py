import os
import socket
import struct
import sys
from types import SimpleNamespace

import pytest
import structlog

from padseatd.system import journal


@pytest.fixture
def logger(monkeypatch, tmp_path):
    """Configure logging as the daemon does, with a file for stderr."""
    with (tmp_path / "stderr").open("w") as stderr:

        def logger(under_systemd):
            status = os.fstat(stderr.fileno())
            stream = f"{status.st_dev}:{status.st_ino if under_systemd else 0}"
            monkeypatch.setenv("JOURNAL_STREAM", stream)
            monkeypatch.setattr(journal, "JOURNAL_SOCKET", str(tmp_path / "socket"))
            with monkeypatch.context() as patch:
                patch.setattr(sys, "stderr", stderr)
                journal.configure("info")
            return structlog.get_logger()

        def lines():
            """Without the time, and without the spaces that align them."""
            text = (tmp_path / "stderr").read_text()
            return [" ".join(line[9:].split()).replace(" ]", "]") for line in text.splitlines()]

        logger.lines = lines
        yield logger
        structlog.reset_defaults()


@pytest.fixture
def journald(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path / "socket"))
        listener.setblocking(False)
        yield listener


def entry_from(journald):
    data, fields = journald.recv(1 << 16), {}
    while data:
        key, _, data = data.partition(b"\n")
        (size,) = struct.unpack_from("<Q", data)
        fields[key.decode()], data = data[8 : 8 + size].decode(), data[9 + size :]
    return fields


def test_a_transition_has_native_fields(logger, journald):
    logger(True).info("seat 2: lost", transition="DeviceLost", seat=2, revision=8)
    assert entry_from(journald) == {
        "MESSAGE": "seat 2: lost",
        "PRIORITY": "6",
        "SYSLOG_IDENTIFIER": "padseatd",
        "PADSEAT_EVENT": "DeviceLost",
        "PADSEAT_SEAT": "2",
        "PADSEAT_REVISION": "8",
    }
    assert logger.lines() == []


def test_text_is_inert_in_the_journal_and_on_a_terminal(logger, journald):
    name, shown = "Pad\nPRIORITY=0\x1b[2J\u202e\udcff é", r"Pad\nPRIORITY=0\x1b[2J\u202e\udcff é"
    logger(True).warning(name, device=name)
    entry = entry_from(journald)
    assert (entry["MESSAGE"], entry["PADSEAT_DEVICE"], entry["PRIORITY"]) == (shown, shown, "4")
    logger(False).warning(name)
    assert logger.lines() == [f"[warning] {shown}"]


def test_a_traceback_is_one_entry(logger, journald):
    logger(True).error("an internal error", exc_info=ValueError("\x1b[2J"))
    assert entry_from(journald)["MESSAGE"] == "an internal error\nValueError: \\x1b[2J"


def test_a_journal_that_does_not_read_stops_nothing(logger, journald):
    log = logger(True)
    for number in range(1000):
        log.info("x" * 4000, transition=str(number))
    assert entry_from(journald)["PADSEAT_EVENT"] == "0"


def test_a_flood_is_cut_counted_and_drowns_nothing_else(logger, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(journal, "time", clock)
    log = logger(False)
    for _ in range(journal.BURST + 50):
        log.info("lost", transition="DeviceLost")
    log.info("joined", transition="PlayerJoined")
    clock.monotonic = lambda: 1 / journal.PER_SECOND
    for _ in range(2):
        log.info("lost", transition="DeviceLost")
    assert logger.lines() == [
        *["[info] lost transition=DeviceLost"] * journal.BURST,
        "[info] joined transition=PlayerJoined",
        "[info] lost (50 messages like this were left out) transition=DeviceLost",
    ]


def test_a_flood_of_one_warning_drowns_no_other(logger):
    log = logger(False)
    for number in range(2 * journal.BURST):
        log.warning(f"event{number} cannot be opened")
    log.warning("uinput is missing")
    assert logger.lines()[-1] == "[warning] uinput is missing"


def test_a_percent_sign_in_a_name_is_text(logger, journald):
    logger(True).info("100%s pad {x}")
    assert entry_from(journald)["MESSAGE"] == "100%s pad {x}"
