"""What the monitor says about the daemon, the waiting pads and the events."""

from collections.abc import Iterable

from rich.text import Text

from padseatd.cli.pads import any_of, is_pad
from padseatd.client import Event, Explanation, Seat, Snapshot
from padseatd.text import escape_controls

GOOD, WARN, BAD, QUIET, ACCENT = "#9ece6a", "#e0af68", "#f7768e", "#8b93a7", "#7aa2f7"

Row = tuple[Text, ...]

_EVENT_STYLES = {
    **dict.fromkeys(["PlayerJoined", "PlayerRejoined", "DeviceRegained", "Resynced"], GOOD),
    **dict.fromkeys(["PlayerDroppedOut", "JoinRefused", "BatteryLow", "HostLost"], WARN),
    **dict.fromkeys(["DeviceLost", "Disconnected"], BAD),
    **dict.fromkeys(["DevicesChanged", "SeatChanged"], QUIET),
}
_PRESS_JOIN = {"join": "take", "reclaim": "reclaim", "rejoin": "rejoin"}


def plain(text: str, style: str = "") -> Text:
    """The style is a span, since `Text` leaves its own style out of comparisons."""
    return Text.assemble((escape_controls(text), style))


def state_of(seat: Seat) -> str:
    if seat.link == "connected" and seat.dropped_out:
        return "dropped out"
    return "blocked" if seat.link == "connected" and seat.problem else seat.link


def headline(snapshot: Snapshot, connected: bool, may_read_input: bool) -> Text:
    facts = [plain("padseatd", f"bold {ACCENT}")]
    if not connected:
        return Text("  ").join([*facts, plain("is not running; waiting for it to return", BAD)])
    facts.append(plain(f"{len(snapshot.players)} of {len(snapshot.seats)} seats taken"))
    if not may_read_input:
        facts.append(plain("input is shown to the active user only", WARN))
    if session := snapshot.session:
        notes = [session.phase, "locked" * session.locked, "host away" * (not session.host)]
        facts.append(plain(f"{session.name} ({', '.join(filter(None, notes))})"))
    return plain("  ·  ", QUIET).join(facts)


def spares_of(seat: Seat, snapshot: Snapshot) -> Text:
    """Describe the controls that the seat's pad has on spare buttons, if it has any."""
    spares = [spare for own in snapshot.devices if own.id == seat.device for spare in own.spares]
    if not spares:
        return Text()
    return plain(f"Seat {seat.seat}'s spare buttons: ", ACCENT) + plain(" ".join(spares), QUIET)


def waiting_rows(snapshot: Snapshot, explanations: Iterable[Explanation]) -> list[Row]:
    devices, rows = {device.id: device for device in snapshot.devices}, list[Row]()
    join = any_of(snapshot.gestures.join)
    for entry in explanations:
        device = devices.get((entry.device or "").partition(":")[0])
        if device is None or (entry.action == "nothing" and (device.seat or not is_pad(device))):
            continue
        if verb := _PRESS_JOIN.get(entry.action):
            how = f"press {join}" if join else "assign it"
            advice = plain(f"{how} to {verb} seat {entry.seat}", GOOD)
        else:
            advice = plain("; ".join([entry.reason, *entry.remedies]), WARN)
        name = plain(device.name)
        name.truncate(26, overflow="ellipsis")
        rows.append((plain(entry.device or "", QUIET), name, advice))
    return rows


def event_rows(events: Iterable[tuple[str, Event]]) -> list[Row]:
    return [
        (
            plain(clock, QUIET),
            plain(event.event, _EVENT_STYLES.get(event.event, ACCENT)),
            plain(f"seat {event.seat}" if event.seat else ""),
            plain(event.reason),
        )
        for clock, event in events
    ]
