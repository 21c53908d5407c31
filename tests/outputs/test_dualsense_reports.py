"""What the relay tells a virtual DualSense besides its controls."""

import socket
from contextlib import suppress

import pytest

from padseatd.relay import dualsense
from padseatd.relay.dualsense import INPUT, DualSenseReports, sealed
from padseatd.relay.encoders import REST
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import NO_ROUTE, AttachPad

BATTERY_AT = 54


@pytest.fixture
def ends():
    kernel, ours = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with kernel, ours:
        kernel.settimeout(30)
        yield kernel, ours


def next_report(kernel):
    report = kernel.recv(4096)[6:]
    assert report == sealed(INPUT, report[:-4])
    return report


@pytest.mark.parametrize(
    ("battery", "status"),
    [
        ((35, False), 0x03),
        ((5, False), 0x00),
        ((65, True), 0x16),
        ((100, False), 0x0A),
        ((100, True), 0x2A),
        (None, 0x2A),
    ],
)
def test_the_battery_is_in_tenths_with_its_state_above(ends, battery, status):
    encoder = DualSenseReports(ends[1].fileno())
    encoder.set_battery(battery)
    encoder.overwrite(0, REST)
    assert next_report(ends[0])[BATTERY_AT] == status


def test_only_a_silent_pad_repeats_its_report_and_only_once_in_a_period(ends, monkeypatch):
    monkeypatch.setattr(dualsense, "monotonic_ns", lambda: milliseconds * 1_000_000)
    kernel, ours = ends
    kernel.setblocking(False)
    encoder, repeats = DualSenseReports(ours.fileno()), []
    for milliseconds in range(0, 40, 4):
        if milliseconds < 16:
            encoder.overwrite(0, REST)
            next_report(kernel)
        encoder.report_if_silent()
        with suppress(BlockingIOError):
            next_report(kernel)
            repeats.append(milliseconds)
    assert repeats == [16, 24, 32]


def test_the_relay_reports_for_an_idle_seat_with_its_battery(ends):
    kernel, ours = ends
    ours.setblocking(False)
    relay = RelayLink()
    try:
        relay.call(NO_ROUTE._replace(batteries={1: (35, False)}))
        relay.call(AttachPad(1, "dualsense"), ours.fileno())
        assert [next_report(kernel)[BATTERY_AT] for _ in range(4)][1:] == [0x03] * 3
    finally:
        relay.close()
