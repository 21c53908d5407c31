"""Button presses become joins, take-overs and leaves."""

from padseatd.protocol.pad import Button
from padseatd.roster import matching, seating
from padseatd.roster.ledger import Hold, Ledger
from padseatd.roster.model import Source

SEAT_BY_DIRECTION = {
    Button.DPAD_UP: 1,
    Button.DPAD_RIGHT: 2,
    Button.DPAD_DOWN: 3,
    Button.DPAD_LEFT: 4,
}
DPAD = Button.DPAD_UP | Button.DPAD_RIGHT | Button.DPAD_DOWN | Button.DPAD_LEFT


def interest_of(ledger: Ledger, source: Source) -> int:
    """The roster needs a source's frames only while one of these buttons is down."""
    gestures, owner = ledger.settings.gestures, ledger.owner_of(source)
    join = gestures.join if owner is None or owner.dropped_out else 0
    return join | gestures.take_over | (gestures.leave if owner else 0)


def press(ledger: Ledger, source: Source, before: int, buttons: int, moved: bool = False) -> None:
    """Take one frame: the buttons before and in it, and whether an axis is beyond drift."""
    device = ledger.state.devices.get(source.device)
    if device is None or source not in device.sources or ledger.why_ineligible(device):
        return
    gestures, owner = ledger.settings.gestures, ledger.owner_of(source)
    hold = ledger.holds.setdefault(source, Hold())
    hold.buttons = buttons
    fresh = buttons & ~before

    if buttons & gestures.take_over != gestures.take_over:
        hold.take_over_at = None
    elif fresh & gestures.take_over:
        hold.take_over_at = ledger.now.awake + gestures.take_over_hold

    if owner is None or moved or buttons != gestures.leave:
        hold.leave_at = None
    elif fresh:
        hold.leave_at = ledger.now.awake + gestures.leave_hold

    if owner is None or owner.dropped_out:
        hold.join_pressed |= fresh & gestures.join
    if hold.join_pressed & ~buttons:
        del ledger.holds[source]
        join(ledger, source)


def interrupt(ledger: Ledger, source: Source) -> None:
    """Some of the source's frames were lost, so nothing that it seemed to hold counts."""
    ledger.holds.pop(source, None)


def join(ledger: Ledger, source: Source) -> None:
    """A completed Join. A recording has this in place of a keyboard's keys."""
    device = ledger.require_device(source.device)
    if source in device.sources and not ledger.why_ineligible(device):
        seating.carry_out(ledger, source, matching.on_join(ledger, source), pressed=True)


def deadlines(ledger: Ledger) -> list[float]:
    return [
        at
        for hold in ledger.holds.values()
        for at in (hold.take_over_at, hold.leave_at)
        if at is not None
    ]


def complete_holds(ledger: Ledger) -> None:
    now = ledger.now.awake
    for source, hold in list(ledger.holds.items()):
        if hold.take_over_at is not None and hold.take_over_at <= now and source in ledger.holds:
            hold.take_over_at = None
            _take_over(ledger, source, hold)
        if hold.leave_at is not None and hold.leave_at <= now and source in ledger.holds:
            hold.leave_at = None
            if owner := ledger.owner_of(source):
                seating.leave_by_gesture(ledger, owner)


def _take_over(ledger: Ledger, source: Source, hold: Hold) -> None:
    direction = hold.buttons & DPAD & ~ledger.settings.gestures.take_over
    named = SEAT_BY_DIRECTION.get(Button(direction))
    if direction and named is None:
        decision = matching.Decision("refuse", "a diagonal names no seat", cause="ambiguous")
    else:
        decision = matching.on_take_over(ledger, source, named)
    owner = ledger.owner_of(source)
    # With nothing to take over the press is still a Join, and a player's Start is the game's.
    if decision.action == "nothing" or (owner and decision.action == "refuse"):
        return
    del ledger.holds[source]
    if owner:
        seating.remove(ledger, owner, "take-over", f"its pad took over seat {decision.seat}")
    seating.carry_out(ledger, source, decision, pressed=True)
