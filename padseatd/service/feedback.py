"""Makes each physical device reflect its seat: the grab, the LEDs and rumble."""

from padseatd import errors
from padseatd.config.schema import Config
from padseatd.devices.backend import Rumble
from padseatd.outputs.rumble import CALL, SeatRumble
from padseatd.roster.model import Event
from padseatd.service.attached import Attached
from padseatd.service.hub import Hub
from padseatd.service.inventory import Inventory

WELCOME = (1, Rumble(strong=0x3000, weak=0xA000, length=150))
REFUSAL = (3, Rumble(strong=0xC000, weak=0, length=70, delay=90))
IDENTIFY_PULSE = Rumble(strong=0x9000, weak=0x9000, length=200, delay=200)


class Feedback:
    def __init__(self, hub: Hub, inventory: Inventory, rumbles: dict[int, SeatRumble]) -> None:
        self._hub = hub
        self._inventory = inventory
        self._rumbles = rumbles

    def update(self, events: list[Event], config: Config, virtual_pads: int) -> None:
        ledger = self._hub.ledger
        for device in ledger.state.devices.values():
            attached = self._inventory.devices.get(device.info.key)
            if attached is None or attached.handle is None or not device.sources:
                continue
            seats = [owner.seat for owner in ledger.owners_of(device)]
            if attached.is_keyboard:
                attached.escaped &= bool(seats)
                allowed = config.keyboard.grab and not (
                    attached.escaped or ledger.keyboards_silenced
                )
            else:
                allowed = True
                attached.want_seat_shown(min(seats, default=0) if config.feedback.leds else None)
            # With neither a virtual pad nor a session, a grab would only silence the device.
            carried = any(seat <= virtual_pads or ledger.state.session for seat in seats)
            attached.want_grab(allowed and carried and device.enabled)
        for seat, rumble in self._rumbles.items():
            player, pad = ledger.player_at(seat), self._pad_at(seat)
            playing = player is not None and pad is not None and ledger.is_available(player)
            rumble.follow(player.id if player else "", pad.motor if pad and playing else None)
        for event in events:
            if config.feedback.rumble:
                self._cue(event)
            if (
                event.name == "PlayerJoined"
                and (pad := self._pad_at(event.seat))
                and pad.has_battery
            ):
                pad.battery.request()  # One that is low already has now somebody to warn.

    def identify(self, seat: int) -> None:
        """The seat's pad rumbles as many times as its number, and shows it again."""
        player, pad = self._hub.ledger.require_player(seat), self._pad_at(seat)
        if pad is None:
            raise errors.DeviceUnavailable(f"seat {seat}: {self._hub.ledger.problem_of(player)}")
        pad.leds.request()
        if pad.motor is None:
            raise errors.UnsupportedDevice(f"the device in seat {seat} cannot rumble")
        pad.cue(seat, IDENTIFY_PULSE)

    def caller_vanished(self, caller: str) -> None:
        for rumble in self._rumbles.values():
            if rumble.caller == caller:
                rumble.erase(CALL)

    def _pad_at(self, seat: int) -> Attached | None:
        player = self._hub.ledger.player_at(seat)
        return self._inventory.by_id(player.source.device) if player and player.source else None

    def _cue(self, event: Event) -> None:
        if event.name == "JoinRefused":
            pad, cue = self._inventory.by_id(event.details["device"]), REFUSAL
        elif event.name == "PlayerJoined" or (
            event.details.get("gesture") and event.name != "PlayerDroppedOut"
        ):
            pad, cue = self._pad_at(event.seat), WELCOME
        else:
            return
        if pad:
            pad.cue(*cue)
