"""Makes each controller reflect its seat: the grab, the LEDs and rumble."""

from padseatd import errors
from padseatd.config.schema import Config
from padseatd.daemon.controller import Controller
from padseatd.daemon.discovery import Discovery
from padseatd.devices.backend import Rumble
from padseatd.outputs.extras import Extras
from padseatd.outputs.rumble import CALL, SeatRumble
from padseatd.roster.events import Event, JoinRefused, PlayerDroppedOut, PlayerJoined
from padseatd.roster.ledger import Ledger

WELCOME = (Rumble(strong=0x3000, weak=0xA000, length=150), 1)
REFUSAL = (Rumble(strong=0xC000, weak=0, length=70, delay=90), 3)
IDENTIFY_PULSE = Rumble(strong=0x9000, weak=0x9000, length=200, delay=200)


class Feedback:
    def __init__(
        self, ledger: Ledger, discovery: Discovery, rumbles: dict[int, SeatRumble]
    ) -> None:
        self._ledger = ledger
        self._discovery = discovery
        self._rumbles = rumbles

    def update(
        self, events: list[Event], config: Config, virtual_pads: int, may_grab: bool, leds: bool
    ) -> None:
        ledger = self._ledger
        for device in ledger.state.devices.values():
            controller = self._discovery.controllers.get(device.info.key)
            if controller is None or controller.grab is None or not device.sources:
                continue
            seats, allowed = [owner.seat for owner in ledger.owners_of(device)], may_grab
            if controller.is_keyboard:
                controller.escaped &= bool(seats)
                allowed &= config.keyboard.grab and not (
                    controller.escaped or ledger.keyboards_silenced
                )
            else:
                controller.want_seat_shown(min(seats, default=0) if leds else None)
            # With neither a virtual pad nor a session, a grab would only silence the device.
            carried = any(seat <= virtual_pads or ledger.state.session for seat in seats)
            controller.grab.want(allowed and carried and device.enabled)
        extras = {}
        for seat, rumble in self._rumbles.items():
            player, pad = ledger.player_at(seat), self._pad_at(seat)
            playing = player is not None and pad is not None and ledger.is_available(player)
            motor, writer = (pad.motor, pad.extras) if pad and playing else (None, None)
            rumble.follow(player.id if player else "", motor, writer)
            extras[writer] = rumble.extras
        for controller in self._discovery.controllers.values():
            if controller.extras:
                controller.extras.show(extras.get(controller.extras, Extras()))
        for event in events:
            if config.feedback.rumble:
                self._cue(event)
            pad = self._pad_at(event.seat) if isinstance(event.what, PlayerJoined) else None
            if pad and pad.has_battery:
                pad.battery.request()  # One that is low already has now somebody to warn.

    def identify(self, seat: int) -> None:
        """The seat's pad rumbles as many times as its number, and shows it again."""
        player, pad = self._ledger.require_player(seat), self._pad_at(seat)
        if pad is None:
            raise errors.DeviceUnavailable(f"seat {seat}: {self._ledger.problem_of(player)}")
        pad.leds.request()
        if pad.motor is None:
            raise errors.UnsupportedDevice(f"the device in seat {seat} cannot rumble")
        pad.motor.play("cue", IDENTIFY_PULSE, seat)

    def caller_vanished(self, caller: str) -> None:
        for rumble in self._rumbles.values():
            if rumble.caller == caller:
                rumble.erase(CALL)

    def _pad_at(self, seat: int) -> Controller | None:
        player = self._ledger.player_at(seat)
        return self._discovery.by_id(player.source.device) if player and player.source else None

    def _cue(self, event: Event) -> None:
        what = event.what
        if isinstance(what, JoinRefused):
            pad, cue = self._discovery.by_id(what.device), REFUSAL
        elif isinstance(what, PlayerJoined) or (
            event.by_gesture and not isinstance(what, PlayerDroppedOut)
        ):
            pad, cue = self._pad_at(event.seat), WELCOME
        else:
            return
        if pad and pad.motor:
            pad.motor.play("cue", *cue)
