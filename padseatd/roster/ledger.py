"""The state that commands work on, the questions they ask of it, and the events they leave."""

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass, replace

from padseatd import errors
from padseatd.protocol.names import MAX_SEATS
from padseatd.roster.events import DevicesChanged, Event, SeatChanged, What
from padseatd.roster.model import (
    UNKNOWN_BATTERY,
    Device,
    DeviceInfo,
    Link,
    Loss,
    Player,
    Source,
    State,
    Time,
)
from padseatd.roster.patch import View, changes_between
from padseatd.roster.settings import USUAL_SEATS, ReclaimPolicy, Settings
from padseatd.text import excerpt

MAX_TEXT_BYTES = 256
_UNSEEN: View = {"seats": [], "devices": []}


@dataclass
class Hold:
    """A gesture in progress on one source."""

    buttons: int = 0
    pressed_at: float = 0.0
    join_pressed: int = 0
    spent: bool = False
    """The buttons were meant as a take-over, so letting go of them is no Join."""
    take_over_at: float | None = None
    names: int | None = None
    """The seat that the take-over names."""
    ripe: bool = False
    """The take-over has had its time, and is still held."""
    leave_at: float | None = None
    screen_at: float | None = None


@dataclass(frozen=True)
class Sleep:
    began: float
    """The sleep began at this time, on the total clock."""
    ended: float
    """The sleep ended at this time, on the awake clock."""


@dataclass(frozen=True)
class Ineligible:
    """Why a Join on a device would not be heard."""

    cause: str
    note: str


class Ledger:
    def __init__(
        self,
        settings: Settings,
        state: State,
        now: Time,
        new_id: Callable[[], str],
        view_of: Callable[["Ledger"], View],
    ) -> None:
        """`view_of` says what clients see. It asks the rules, which work on this class."""
        self.settings = settings
        self.state = state
        self.now = now
        self.new_id = new_id
        self.holds: dict[Source, Hold] = {}
        self.shoulders_held: set[str] = set()
        """The Joy-Cons that are asking to be paired, by their ids."""
        self.last_sleep: Sleep | None = None
        self.keyboards_silenced = False
        self.host_heard_at: float | None = None
        """A host that has promised heartbeats was last heard then.

        Our own absence must not count against it.
        """
        self.interceptor_heard_at = now.awake
        self.events: list[Event] = []
        self._view_of = view_of
        self.published = view_of(self)

    def copy_for_trial(self) -> "Ledger":
        """A ledger on which a command can be tried. No button is held, and nobody sees it."""
        trial, state = copy(self), self.state
        trial.state = replace(
            state,
            devices={device.id: copy(device) for device in state.devices.values()},
            players=[copy(player) for player in state.players],
            session=deepcopy(state.session),
        )
        trial.holds, trial.shoulders_held, trial.events = {}, set(), []
        trial.new_id = lambda: "trial"
        trial.published, trial._view_of = _UNSEEN, lambda _: _UNSEEN
        return trial

    def emit(self, what: What, player: Player | None, reason: str) -> None:
        """Publish all that has changed since the last event, as one transition."""
        view = self._view_of(self)
        changes = changes_between(self.published, view)
        self.published = view
        self.state.revision += 1
        self._add_event(what, player, reason, changes)

    def device_changed(self, device: Device, what: str) -> None:
        """Publish a change to the device, if anybody can see it."""
        if self.has_unpublished_changes:
            whole = self.whole_of(device)
            owner = next(iter(self.owners_of(whole)), None)
            kind = SeatChanged if owner else DevicesChanged
            self.emit(kind(whole.id), owner, f"{device.info.name} {what}")

    def add_device(self, info: DeviceInfo) -> Device:
        self.state.arrivals += 1
        device = Device(f"d{self.state.arrivals}", info, self.state.arrivals, self.now.awake)
        self.state.devices[device.id] = device
        return device

    def announce(self, what: What, player: Player | None, reason: str) -> None:
        """Publish an event that is no transition."""
        self._add_event(what, player, reason, None)

    def _add_event(
        self, what: What, player: Player | None, reason: str, changes: View | None
    ) -> None:
        seat, player_id = (player.seat, player.id) if player else (0, "")
        self.events.append(Event(self.state.revision, what, seat, player_id, reason, changes))

    @property
    def has_unpublished_changes(self) -> bool:
        return self._view_of(self) != self.published

    @property
    def players(self) -> list[Player]:
        return sorted(self.state.players, key=lambda player: player.seat)

    @property
    def seat_count(self) -> int:
        """A config with fewer seats unseats nobody: the extra seats go as they empty."""
        return max([self._seats_on_offer, *(player.seat for player in self.state.players)])

    @property
    def waiting_pads(self) -> list[Device]:
        """The managed pads that have no seat, apart from one for each lost seat that it fits."""
        seated = {player.source.device for player in self.state.players if player.source}
        waiting = [
            device
            for device in self.state.devices.values()
            if device.info.key_sets and device.info.kind != "keyboard"
            if not device.merged_into and device.id not in seated
        ]
        for loss in (player.loss for player in self.state.players if player.loss):
            if returned := next((device for device in waiting if _looks_lost(device, loss)), None):
                waiting.remove(returned)
        return waiting

    @property
    def _seats_on_offer(self) -> int:
        if self.settings.seats:
            return self.settings.seats
        if self.state.session:  # It adds no seats, but an empty one between players is still there.
            return max([USUAL_SEATS, *self._kept_seats])
        needed = len(self._kept_seats) + len(self.waiting_pads)
        return max(USUAL_SEATS, min(needed, MAX_SEATS))

    @property
    def _kept_seats(self) -> set[int]:
        return {p.seat for p in self.state.players} | {pin.seat for pin in self.settings.pins}

    @property
    def locked(self) -> bool:
        return self.state.session is not None and self.state.session.phase != "setup"

    @property
    def admits_players(self) -> bool:
        session = self.state.session
        return session is None or not self.locked or session.options.hot_join

    @property
    def is_full(self) -> bool:
        """Return whether the session has as many players as it wants."""
        session = self.state.session
        return session is not None and 0 < session.options.max_players <= len(self.state.players)

    @property
    def rules(self) -> Settings:
        """The settings, as far as the session has narrowed how seats are reclaimed."""
        asked = self.state.session.options.reclaim_policy if self.state.session else ""
        if not asked or asked == "conservative":
            return self.settings
        policy: ReclaimPolicy = "manual" if self.settings.policy == "manual" else asked
        return replace(self.settings, policy=policy, follow_serial=False)

    @property
    def open_seats(self) -> list[int]:
        """The seats that an ordinary Join may take."""
        if self.is_full:
            return []
        return sorted(set(range(1, self._seats_on_offer + 1)) - self._kept_seats)

    @property
    def wants_keyboards(self) -> bool:
        session = self.state.session
        asked = self.settings.keyboard_always or (session is not None and session.options.keyboard)
        return asked and self.settings.keyboard_mode != "off"

    @property
    def muted(self) -> bool:
        session = self.state.session
        return session is not None and session.options.mute_virtual_pads and bool(session.host)

    def player_at(self, seat: int) -> Player | None:
        return next((player for player in self.state.players if player.seat == seat), None)

    def owner_of(self, source: Source) -> Player | None:
        return next((player for player in self.state.players if player.source == source), None)

    def owners_of(self, device: Device) -> list[Player]:
        return [player for player in self.players if self.device_of(player) is device]

    def device_with_key(self, key: str) -> Device | None:
        return next(
            (device for device in self.state.devices.values() if device.info.key == key), None
        )

    def device_of(self, player: Player) -> Device | None:
        return self.state.devices[player.source.device] if player.source else None

    def whole_of(self, device: Device) -> Device:
        return self.state.devices.get(device.merged_into, device)

    def hardware_of(self, device: Device) -> list[Device]:
        """A pair's halves, or else the device and its other links. The newest is first."""
        merged = [other for other in self.state.devices.values() if other.merged_into == device.id]
        merged.sort(key=lambda other: -other.arrival)
        return merged if device.is_pair else [device, *merged]

    def last_heard(self, device: Device) -> float:
        return max(own.heard_at or own.arrived_at for own in self.hardware_of(device))

    def battery_of(self, device: Device) -> int:
        levels = {own.battery for own in self.hardware_of(device)} - {UNKNOWN_BATTERY}
        return min(levels, default=UNKNOWN_BATTERY)

    def is_charging(self, device: Device) -> bool:
        """A pair charges if both its halves do."""
        charging = [own.charging for own in self.hardware_of(device)]
        return (all if device.is_pair else any)(charging)

    def is_grabbed_elsewhere(self, device: Device) -> bool:
        """Return whether another program has the device, or one half of it, to itself."""
        needed = self.hardware_of(device) if device.is_pair else []
        return any(own.grabbed_elsewhere for own in (device, *needed))

    def expiry_of(self, player: Player) -> float | None:
        """When, on the total clock, a lost seat is freed."""
        session = self.state.session
        after = session.options.expire_after if session else self.settings.expire_after
        return player.loss.at + after if player.loss and after else None

    def seats_by_serial(self) -> dict[str, int]:
        """A pair has both its halves' serials. A pad that is here outranks a lost seat's memory."""
        players, devices = self.state.players, self.state.devices
        pads = [(own.loss.info, own.seat) for own in players if own.loss]
        pads += [(devices[own.source.device].info, own.seat) for own in players if own.source]
        return {serial: seat for info, seat in pads for serial in info.serial.split("+") if serial}

    def trusted_serial(self, info: DeviceInfo) -> str:
        return "" if info.serial in self.state.shared_serials else info.serial

    def link_of(self, player: Player | None) -> Link:
        if player is None:
            return "empty"
        if device := self.device_of(player):
            return "connected" if device.enabled else "disabled"
        return "lost" if player.loss else "unassigned"

    def is_playing(self, player: Player) -> bool:
        return self.link_of(player) == "connected" and not player.dropped_out

    def is_available(self, player: Player) -> bool:
        """Whether input reaches the seat. The snapshot and the relay's routes both follow this."""
        device = self.device_of(player)
        return device is not None and self.is_playing(player) and not self._why_silent(device)

    def problem_of(self, player: Player) -> str:
        """Why the seat is not valid, or nothing."""
        device = self.device_of(player)
        if player.loss and player.loss.switched_off:
            return f"{player.loss.info.name} was switched off"
        if device is None:
            return f"{player.loss.info.name} is lost" if player.loss else "it has no device"
        if not device.enabled:
            return f"{device.info.name} is disabled"
        if self.is_grabbed_elsewhere(device):
            return f"another program has grabbed {device.info.name}"
        return silent.note if (silent := self._why_silent(device)) else ""

    def why_ineligible(self, device: Device) -> Ineligible | None:
        if not device.info.key_sets:
            return Ineligible(device.info.cause, device.info.note or "it is not a pad")
        if device.merged_into:
            return Ineligible("part", f"it is part of {device.merged_into}")
        if not device.enabled:
            return Ineligible("disabled", "it is disabled")
        if self.is_grabbed_elsewhere(device):
            return Ineligible("grabbed", "another program has grabbed it")
        return self._why_silent(device)

    def _why_silent(self, device: Device) -> Ineligible | None:
        if device.captured:
            return Ineligible("captured", "a program such as 'padseatctl map' reads the pad raw")
        if device.info.kind == "keyboard" and self.keyboards_silenced:
            note = "keyboards are silent while the screen is locked or another user is active"
            return Ineligible("silenced", note)
        return None

    def forget_holds(self, device: Device) -> None:
        for source in [source for source in self.holds if source.device == device.id]:
            del self.holds[source]
        self.shoulders_held.discard(device.id)

    def forget_all_holds(self) -> None:
        self.holds.clear()
        self.shoulders_held.clear()

    def keyboard_fits(self, seat: int) -> bool:
        mode = self.settings.keyboard_mode
        return mode == "split" or (mode == "first-seat" and seat == 1)

    def require_seat(self, seat: int) -> Player | None:
        if not 1 <= seat <= self.seat_count:
            raise errors.InvalidSeat(f"there is no seat {seat}; seats are 1 to {self.seat_count}")
        return self.player_at(seat)

    def require_player(self, seat: int) -> Player:
        if player := self.require_seat(seat):
            return player
        raise errors.SeatEmpty(f"seat {seat} is empty")

    def require_device(self, device_id: str) -> Device:
        if device := self.state.devices.get(device_id):
            return device
        raise errors.UnknownDevice(f"there is no device {excerpt(device_id)}")

    def require_unlocked(self, what: str) -> None:
        if self.locked:
            raise errors.Locked(f"the game has locked the seats, which forbids {what}")


def _looks_lost(device: Device, loss: Loss) -> bool:
    """Whether the device may be the lost pad, or half of the lost pair. It is only for counting."""
    mine, lost = device.info, loss.info
    if mine.half and lost.half == "both":
        return bool(mine.serial) and mine.serial in lost.serial.split("+")
    alike = (mine.description, mine.serial) == (lost.description, lost.serial)
    return alike and device.arrival > loss.last_arrival


def require_text(what: str, text: str, *, may_be_empty: bool = False) -> None:
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise errors.LimitExceeded(f"the {what} is longer than {MAX_TEXT_BYTES} bytes")
    if not text.strip() and (text or not may_be_empty):
        raise errors.InvalidArgument(f"the {what} is blank")
