"""What to tell the players. Advice is the daemon's, and only put into words here.

No message holds a device's or a game's text: some servers read markup without saying that they do.
"""

from dataclasses import dataclass

from padseatd.cli.notify.opener import SCREEN_FAILED
from padseatd.cli.pads import power_off_warning
from padseatd.client import Advice, Device, Event, Explanation, Seat, Snapshot
from padseatd.protocol.labels import labels_of, printed
from padseatd.protocol.names import SCREEN_NAME

_BUS_USB, _BUS_BLUETOOTH = 3, 5
_REFUSALS = {
    "full": "Every seat is taken",
    "locked": "The game has locked the seats",
    "keyboard": "A keyboard can only be player 1",
    "session": "In this game, players can only swap with each other",
    "half": "Switch on the other Joy-Con, or press SL and SR to play with this one",
    "ambiguous": "Hold just one direction of the d-pad",
    "taken": "There is no such seat",
}


@dataclass(frozen=True)
class Occasion:
    event: Event
    before: Snapshot

    @property
    def subject(self) -> str:
        """A later occasion replaces an earlier one of the same subject."""
        if self.event.event == "BatteryLow":
            return f"battery {self.event.seat}"
        return str(self.event.seat or self.event.details.get("device"))


@dataclass(frozen=True)
class Present:
    snapshot: Snapshot
    explanations: list[Explanation]

    def device(self, device_id: str | None) -> Device | None:
        return next((device for device in self.snapshot.devices if device.id == device_id), None)

    def explanation(self, device_id: str | None) -> Explanation | None:
        entries = (entry for entry in self.explanations if entry.device == device_id)
        return next(entries, None) if device_id else None


def message(occasion: Occasion, now: Present) -> str:
    """Word the event, or return nothing if it is of no interest or no longer true."""
    event, device = occasion.event, now.device(occasion.event.details.get("device"))
    if event.event == "PowerOffSoon" and device:
        return power_off_warning(device.seat)
    if event.event == SCREEN_FAILED:
        if (held := occasion.before.interception) and held.all_input and held.name != SCREEN_NAME:
            return "The controllers screen cannot open while another menu has the pads"
        return "The controllers screen has failed: run padseatctl screen to see why"
    if event.seat:
        seats = now.snapshot.seats[event.seat - 1 : event.seat]
        if event.event == "PlayerLeft":
            is_news = event.details["cause"] in ("gesture", "request")
            return (
                f"Player {event.seat} left" if is_news and not any(s.player for s in seats) else ""
            )
        return "".join(_of_seat(occasion, s, now) for s in seats if s.player == event.player)
    if device is None:
        return ""
    if event.event == "JoinRefused":
        return _refusal(event, device, now)
    is_new = device.id not in (known.id for known in occasion.before.devices)
    return _invitation(device, now) if is_new and not device.seat else ""


def _of_seat(occasion: Occasion, seat: Seat, now: Present) -> str:
    event, player = occasion.event, f"Player {seat.seat}"
    device, entry = now.device(seat.device), now.explanation(seat.device)
    advice = entry.advice if entry else []
    if device is None:
        what = "Joy-Con" if seat.pad_type == "joy-con-pair" else "pad"
        is_lost = event.event == "DeviceLost" and seat.link == "lost"
        return f"{player}'s {what} is off. {seat.return_hint}" if is_lost else ""
    match event.event:
        case "PlayerJoined":
            for way in sorted(advice, key=lambda way: way.seat):
                is_waiting = now.snapshot.seat(way.seat).link == "lost"
                if way.seat < seat.seat and (is_waiting or len(now.snapshot.players) == 1):
                    return f"You are player {seat.seat}. {_to_be(way, device)}"
            return f"{player} joined"
        case "DeviceRegained" if occasion.before.seat(seat.seat).device:
            link = {_BUS_USB: "on a cable", _BUS_BLUETOOTH: "on Bluetooth"}.get(device.bus, "back")
            return f"{player} is {link}"
        case "DeviceRegained" | "PlayerRejoined" if not seat.dropped_out:
            news = _return_of(occasion, seat)
            # A single-player game listens to seat 1 only.
            is_alone = [other for other in now.snapshot.seats if other.device] == [seat]
            ways = [_to_be(way, device) for way in advice if way.seat == 1 and is_alone]
            return ". ".join([news, *ways])
        case "LeaveRefused":
            return _refusal(event, device, now)
        case "DeviceRegained" | "PlayerDroppedOut" if seat.dropped_out:
            again = [f". {_do(way, device)} to play" for way in advice if way.seat == seat.seat]
            return f"{player} is sitting out{''.join(again)}"
        case "DeviceAssigned":
            is_pair = seat.pad_type == "joy-con-pair"
            return f"{player} has {'both Joy-Cons' if is_pair else 'another pad'}"
        case "SeatsSwapped":
            first, second = event.details["swapped"]
            if all(now.snapshot.seat(number).player for number in (first, second)):
                return f"Players {min(first, second)} and {max(first, second)} have changed places"
            return f"Player {first + second - seat.seat} is now player {seat.seat}"
        case "BatteryLow" if device.id == event.details["device"]:
            level = "almost empty: charge it now" if event.details.get("critical") else "low"
            return f"{player}'s battery is {level}"
    return ""


def _return_of(occasion: Occasion, seat: Seat) -> str:
    """A seat that was taken by a gesture or a call may have gone to anybody."""
    if occasion.event.details.get("evidence") in ("take-over", "assigned"):
        return f"A pad has taken over as player {seat.seat}"
    is_another = occasion.before.seat(seat.seat).device_name != seat.device_name
    if occasion.event.details.get("evidence") == "intent" and is_another:
        return f"Player {seat.seat} has another pad"
    return f"Player {seat.seat} is back"


def _invitation(device: Device, now: Present) -> str:
    """Say what to press on a pad that has just come, or that was refused a Join."""
    if device.cause == "unmapped":
        for other in now.snapshot.devices:
            if other.seat and (chord := _screen_chord(other, now)):
                return f"This pad is not known. To set it up, player {other.seat} holds {chord}"
        return "This pad is not known: open Controllers to set it up"
    entry = now.explanation(device.id)
    if entry is None or device.kind == "keyboard":
        return ""
    ways = {way.seat: way for way in entry.advice}
    if entry.action == "refuse":
        lost = [seat.seat for seat in now.snapshot.seats if seat.link == "lost"]
        offers = [ways[seat] for seat in entry.candidates or lost if seat in ways]
        if entry.cause == "ambiguous":
            return _choice(entry.candidates, offers, device, _screen_chord(device, now))
        offers = [] if entry.cause == "half" else offers[:1]
        if entry.cause == "full" and not offers and (chord := _screen_chord(device, now)):
            return f"{_REFUSALS['full']}. Hold {chord} to free one"
        return ". ".join([_REFUSALS[entry.cause or "full"], *(_to_be(o, device) for o in offers)])
    if entry.seat not in ways:
        return ""
    if entry.can_pair and now.snapshot.seat(entry.seat).pad_type != device.pad_type:
        return "Hold L and R to pair two Joy-Cons, or press SL and SR to play with one"
    return _to_be(ways[entry.seat], device) + (" again" if entry.action == "reclaim" else "")


def _refusal(event: Event, device: Device, now: Present) -> str:
    cause, entry = event.details["cause"], now.explanation(device.id)
    if entry and not device.seat and entry.cause == cause and entry.action == "refuse":
        return _invitation(device, now)
    if cause == "locked" and not (now.snapshot.session and now.snapshot.session.locked):
        return ""
    if not (candidates := event.details.get("candidates")):
        return _REFUSALS.get(cause, "")
    theirs = now.device(now.snapshot.seat(candidates[0]).device)
    if cause != "taken" or theirs is None or theirs is device:
        return ""
    ask, answer = _swap_chord(device, theirs, now), _swap_chord(theirs, device, now)
    if ask and answer:
        return f"To swap, keep holding {ask} while player {theirs.seat} holds {answer}"
    if chord := _screen_chord(device, now):
        return f"Seat {theirs.seat} is in use. Hold {chord} to change the order"
    return f"Seat {theirs.seat} is in use"


def _screen_chord(device: Device, now: Present) -> str:
    """Name the screen's gesture, but only if the pad is known to have those buttons."""
    buttons, labels = now.snapshot.gestures.screen, labels_of(device.pad_type or "")
    return _printed(buttons[::-1], device) if all(name in labels for name in buttons) else ""


def _swap_chord(asker: Device, asked: Device, now: Present) -> str:
    entry = now.explanation(asker.id)
    ways = [way for way in entry.swaps if way.seat == asked.seat] if entry else []
    return _printed(ways[0].buttons, asker) if ways else ""


def _choice(seats: list[int], ways: list[Advice], device: Device, screen_chord: str) -> str:
    numbers = f"{', '.join(map(str, seats[:-1]))} and {seats[-1]}"
    waiting = f"Seats {numbers} are {'both' if len(seats) == 2 else 'all'} waiting"
    shared = (
        [name for name in ways[0].buttons if all(name in w.buttons for w in ways)] if ways else []
    )
    if not ways and screen_chord:
        return f"{waiting}. Hold {screen_chord} to free one"
    if len(ways) < 2 or any(len(way.buttons) != len(shared) + 1 for way in ways):
        return ". ".join([waiting, *(_to_be(way, device) for way in ways)])
    directions = [
        f"{name.removeprefix('dpad_')} for {way.seat}"
        for way in ways
        for name in way.buttons
        if name not in shared
    ]
    return f"{waiting}: hold {_printed(shared, device)} and the d-pad, {', '.join(directions)}"


def _to_be(way: Advice, device: Device) -> str:
    return f"{_do(way, device)} to be player {way.seat}"


def _do(way: Advice, device: Device) -> str:
    return f"{'Hold' if way.hold else 'Press'} {_printed(way.buttons, device)}"


def _printed(buttons: list[str], device: Device) -> str:
    return printed(buttons, device.pad_type or "")
