"""The live service, the checked-in XML and the reference say the same."""

import re
from typing import get_args
from xml.etree import ElementTree

import pytest

from padseatd import errors
from padseatd.bus import server
from padseatd.outputs import streams
from padseatd.protocol import names
from padseatd.protocol.names import ROOT
from padseatd.protocol.pad import Button
from padseatd.roster import events
from padseatd.roster.model import SessionOptions
from padseatd.transport import channel, connection
from tests.bus.callers import CONTRACT, DOCS

REFERENCE = (DOCS / "dbus.md").read_text()


def shape(element):
    return element.tag, element.attrib, [shape(child) for child in element]


def rows(title):
    """The cells of each table row under a top-level heading."""
    section = REFERENCE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    lines = [line for line in section.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


async def test_the_live_service_is_the_contract(daemon, caller):
    pad = daemon.plug()
    session, _ = await caller.manager("OpenSession", "game", {})
    live = {}
    for path in (ROOT, names.seat_path(1), names.device_path(pad.id), session):
        node = ElementTree.fromstring(await caller.call(path, "Introspect"))
        for interface in node.iter("interface"):
            if (name := interface.get("name")).startswith(names.NAME):
                live[name] = shape(interface)
                declared = {member.get("name") for member in interface.iter("property")}
                if name != names.SIMULATOR:
                    assert set(await caller.call(path, "GetAll", name)) == declared
    assert live == {interface.get("name"): shape(interface) for interface in CONTRACT}


@pytest.mark.parametrize("interface", list(CONTRACT), ids=lambda interface: interface.get("name"))
def test_the_reference_has_every_member_with_its_types(interface):
    table = rows(interface.get("name").rpartition(".")[2])
    for member in interface:
        name = member.get("name")
        found = [quoted(" ".join(row[1:])) for row in table if name in quoted(row[0])]
        if member.tag == "property":
            assert any(member.get("type") in types for types in found), name
        elif member.tag == "method":
            wanted = [argument.get("type") for argument in member]
            assert any(types[: len(wanted)] == wanted for types in found), name
        elif name == "Input":
            assert f"`{''.join(argument.get('type') for argument in member)}`" in REFERENCE
        else:
            assert found, name


def test_the_reference_has_every_error_that_the_daemon_sends():
    listed = {name for row in rows("Errors") for name in quoted(row[0])}
    assert listed == set(errors.BY_NAME) - {"NotRunning"}


def test_the_reference_has_every_polkit_action_and_session_option():
    policy = ElementTree.parse(DOCS.parent / "config/org.padseatd.seats1.policy")
    listed = {name for row in rows("Authorisation") for name in quoted(row[1])}
    assert listed == {action.get("id") for action in policy.iter("action")}
    listed = {name for row in rows("Session") for name in quoted(row[0])}
    assert listed >= set(vars(SessionOptions()))


def test_every_event_of_the_roster_is_in_the_contract():
    emitted = {kind.__name__ for kind in get_args(events.What)}
    assert emitted == {signal.get("name") for signal in CONTRACT.iter("signal")} - {
        "Input",
        "GuidePressed",
        "ButtonsChanged",
    }


def test_the_reference_has_the_button_bits():
    cells = [cell for row in rows("Seat") if len(row) == 6 and row[0].isdigit() for cell in row]
    bits = dict(zip(cells[1::2], map(int, cells[::2]), strict=True))
    names = {b: b.name.lower().replace("_", " ").replace("dpad", "d-pad") for b in Button}
    assert bits == {name: button.bit_length() - 1 for button, name in names.items()}


def test_the_reference_gives_the_limits_that_hold():
    stated = {row[0]: [int(n) for n in re.findall(r"\d+", row[1])] for row in rows("Limits")}
    for topic, limit in {
        "body": [connection.MAX_CALL_BYTES >> 10],
        "header": [channel.MAX_HEADER_BYTES >> 10],
        "Calls": [server.MAX_WAITING_CALLS, server.MAX_WAITING_BYTES >> 10],
        "Streams": [streams.MAX_PER_CONNECTION, streams.MAX_PER_USER, streams.MAX_IN_ALL],
        "Unsent": [channel.MAX_QUEUED_BYTES >> 20],
    }.items():
        assert [numbers for what, numbers in stated.items() if topic in what] == [limit]
