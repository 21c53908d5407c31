"""Button presses become joins, take-overs and leaves."""

from padseatd.protocol.pad import ALL_BUTTONS, DPAD, Button
from padseatd.roster import events, interception, matching, seating
from padseatd.roster.ledger import Hold, Ledger
from padseatd.roster.model import Device, Source

SEAT_BY_DIRECTION = {
    Button.DPAD_UP: 1,
    Button.DPAD_RIGHT: 2,
    Button.DPAD_DOWN: 3,
    Button.DPAD_LEFT: 4,
}
LONGEST_TAP = 2.0
"""Guide is held for longer to switch a pad off, and the kernel releases it as the pad goes."""


def interest_of(ledger: Ledger, source: Source) -> int:
    """The roster needs a source's frames only while one of these buttons is down."""
    device = ledger.whole_of(ledger.state.devices[source.device])
    gestures, owner = ledger.settings.gestures, ledger.owner_of(Source(device.id, source.key_set))
    buses = [link.info.bus for link in ledger.hardware_of(device)]
    if not device.is_pair and len(set(buses)) < len(buses):
        return ALL_BUTTONS  # If both speak, they are two pads, and that must show at once.
    drives_no_seat = owner is None or owner.dropped_out
    if drives_no_seat and interception.hears_unseated_pads(ledger):
        return ALL_BUTTONS
    join = _join_buttons(ledger, device) if drives_no_seat else 0
    # A chord needs all its buttons, so one is enough to watch. Guide, the last, is rare in play.
    screen = int(max(Button(gestures.screen), default=0))
    return join | gestures.take_over | screen | (gestures.leave if owner else 0)


def press(
    ledger: Ledger,
    source: Source,
    before: int,
    buttons: int,
    moved: bool = False,
    at: float | None = None,
) -> None:
    """Take one frame: the buttons before and in it, and whether an axis is beyond drift.

    `at` is when the kernel saw it, on the awake clock. That may be well before now.
    """
    link = ledger.state.devices.get(source.device)
    if link is None or source not in link.sources:
        return
    # A simulated device's frames may have any time, or none.
    now = at if at is not None and link.arrived_at <= at <= ledger.now.awake else ledger.now.awake
    complete_holds(ledger, now, of=link)
    device = ledger.whole_of(link)
    if (link.merged_into and device.is_pair) or ledger.why_ineligible(device):
        return
    source = Source(device.id, source.key_set)
    gestures, owner = ledger.settings.gestures, ledger.owner_of(source)
    hold = ledger.holds.setdefault(source, Hold())
    hold.buttons = buttons
    hold.names = SEAT_BY_DIRECTION.get(Button(buttons & DPAD & ~gestures.take_over))
    if fresh := buttons & ~before:
        hold.pressed_at = now
        hold.spent &= bool(before) and not fresh & gestures.join

    if not gestures.take_over or buttons & gestures.take_over != gestures.take_over:
        hold.take_over_at, hold.ripe = None, False
    else:
        if fresh & gestures.take_over or (hold.ripe and fresh & DPAD):
            hold.take_over_at, hold.ripe = now + gestures.take_over_hold, False
        is_chord = (buttons & (gestures.take_over | DPAD)).bit_count() > 1
        hold.spent |= is_chord

    if owner is None or moved or buttons != gestures.leave:
        hold.leave_at = None
    elif fresh:
        hold.leave_at = now + gestures.leave_hold

    if not gestures.screen or buttons & gestures.screen != gestures.screen:
        hold.screen_at = None
    elif fresh & gestures.screen:
        hold.screen_at = now + gestures.screen_hold

    if hold.spent:
        hold.join_pressed = 0
    elif (owner is None or owner.dropped_out) and not _is_menu_press(ledger, source):
        hold.join_pressed |= fresh & _join_buttons(ledger, device)
    if now - hold.pressed_at > LONGEST_TAP:
        hold.join_pressed &= gestures.join
    if hold.join_pressed & ~buttons:
        del ledger.holds[source]
        join(ledger, source)


def interrupt(ledger: Ledger, source: Source) -> None:
    """Some of the source's frames were lost, so nothing that it seemed to hold counts."""
    ledger.holds.pop(source, None)
    ledger.shoulders_held.discard(source.device)
    if link := ledger.state.devices.get(source.device):
        ledger.holds.pop(Source(link.merged_into, source.key_set), None)


def join(ledger: Ledger, source: Source) -> None:
    """Act on a completed Join. A recording has this command in place of a keyboard's keys."""
    device = ledger.require_device(source.device)
    if source in device.sources and not ledger.why_ineligible(device):
        seating.carry_out(ledger, source, matching.on_join(ledger, source), pressed=True)


def deadlines(ledger: Ledger) -> list[float]:
    return [
        at
        for hold in ledger.holds.values()
        for at in (hold.take_over_at, hold.leave_at, hold.screen_at)
        if at is not None
    ]


def complete_holds(ledger: Ledger, until: float, of: Device | None = None) -> None:
    """End the holds that have had their time. One device's frame vouches for that device alone."""
    for source, hold in list(ledger.holds.items()):
        if of and source.device != ledger.whole_of(of).id:
            continue
        if hold.take_over_at is not None and hold.take_over_at <= until and source in ledger.holds:
            hold.take_over_at = None
            _take_over(ledger, source, hold)
        if hold.screen_at is not None and hold.screen_at <= until and source in ledger.holds:
            hold.screen_at, hold.spent, hold.join_pressed = None, True, 0
            _request_screen(ledger, source)
        if hold.leave_at is not None and hold.leave_at <= until and source in ledger.holds:
            hold.leave_at = None
            # A launcher may have hung with its menu open, and there may be no keyboard.
            if (held := ledger.state.interception) and held.all_input:
                interception.end(ledger, "a player held the leave gesture")
            elif owner := ledger.owner_of(source):
                seating.leave_by_gesture(ledger, owner)


def _request_screen(ledger: Ledger, source: Source) -> None:
    # Keyboards are silenced while the desktop is locked, and then nothing may open on it either.
    if not ledger.keyboards_silenced:
        reason = "the gesture for the controllers screen was held"
        ledger.announce(events.ScreenRequested(source.device), None, reason)


def _is_menu_press(ledger: Ledger, source: Source) -> bool:
    """A pad that cannot join may work an interceptor's menu, and is not refused at every press."""
    is_heard = interception.hears_unseated_pads(ledger)
    return is_heard and matching.on_join(ledger, source).action == "refuse"


def _join_buttons(ledger: Ledger, device: Device) -> int:
    gestures = ledger.settings.gestures
    has_other_uses = ledger.state.session or interception.hears_unseated_pads(ledger)
    is_easy = gestures.any_button_joins and not has_other_uses
    return (
        ALL_BUTTONS
        if is_easy and gestures.join and device.info.kind != "keyboard"
        else gestures.join
    )


def _take_over(ledger: Ledger, source: Source, hold: Hold) -> None:
    gestures, owner = ledger.settings.gestures, ledger.owner_of(source)
    direction = hold.buttons & DPAD & ~gestures.take_over
    if direction and hold.names is None:
        decision = matching.Decision("refuse", "a diagonal names no seat", cause="ambiguous")
    else:
        decision = matching.on_take_over(ledger, source, hold.names)
    hold.ripe = True
    # With nothing to take over the press is still a Join, and a player's Start is the game's.
    is_the_games = owner and not (direction and gestures.change_seats)
    if decision.action == "nothing" or (is_the_games and decision.action == "refuse"):
        return
    hold.spent, hold.join_pressed = True, 0
    if owner and decision.action == "swap":
        seating.swap(ledger, owner.seat, decision.seat, gesture=True)
        return
    if owner and decision.action != "refuse":
        seating.remove(ledger, owner, "take-over", f"its pad took over seat {decision.seat}")
    seating.carry_out(ledger, source, decision, pressed=True)
