"""Makes each controller reflect its seat: the grab, the LEDs and rumble."""

from padseatd import errors
from padseatd.config.schema import Config
from padseatd.daemon.controller import Controller
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.lights import Lights
from padseatd.daemon.plan import Plan
from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.hardware.dualsense_effects import DualSenseEffects
from padseatd.devices.hardware.motor import Motor
from padseatd.outputs.rumble import CALL, SeatRumble
from padseatd.roster.events import (
    BatteryLow,
    Event,
    JoinRefused,
    LeaveRefused,
    PlayerDroppedOut,
    PlayerJoined,
)
from padseatd.roster.ledger import Ledger

WELCOME = (Rumble(strong=0x3000, weak=0xA000, length=150), 1)
REFUSAL = (Rumble(strong=0xC000, weak=0, length=70, delay=90), 3)
BATTERY_LOW = (Rumble(strong=0, weak=0x6000, length=600, delay=300), 2)
BATTERY_CRITICAL = (BATTERY_LOW[0], 4)
IDENTIFY_PULSE = Rumble(strong=0x9000, weak=0x9000, length=200, delay=200)


class Feedback:
    def __init__(
        self,
        ledger: Ledger,
        discovery: Discovery,
        rumbles: dict[int, SeatRumble],
        escaped: list[str],
    ) -> None:
        self.escaped = set(escaped)
        """The keys of the keyboards that stay free of their grab until they are seated anew."""
        self.lights = Lights(ledger)
        self._ledger = ledger
        self._discovery = discovery
        self._rumbles = rumbles

    def update(self, events: list[Event], config: Config, plan: Plan, virtual_pads: int) -> None:
        ledger, leds = self._ledger, config.feedback.leds and not plan.direct
        self.lights.prune()
        self.escaped &= {d.info.key for d in ledger.state.devices.values() if ledger.owners_of(d)}
        for device in ledger.state.devices.values():
            controller = self._discovery.controllers.get(device.info.key)
            if controller is None or controller.grab is None or not device.sources:
                continue
            whole = ledger.whole_of(device)
            owners = ledger.owners_of(whole)
            seats, allowed = [owner.seat for owner in owners], plan.grab
            if controller.is_keyboard:
                allowed &= config.keyboard.grab and not (
                    controller.key in self.escaped or ledger.keyboards_silenced
                )
            else:
                light = self.lights.of(owners[0].id) if owners else None
                controller.leds.want(min(seats, default=0) if leds else None, light)
            # With neither a virtual pad nor a session, a grab would only silence the device.
            carried = any(seat <= virtual_pads or ledger.state.session for seat in seats)
            controller.grab.want(allowed and carried and whole.enabled)
        effects = {}
        for seat, rumble in self._rumbles.items():
            player = ledger.player_at(seat)
            pads = self._pads_at(seat) if player and ledger.is_available(player) else []
            writer = pads[0].effects_writer if pads else None
            rumble.follow(player.id if player else "", _motors_of(pads), writer)
            effects[writer] = rumble.dualsense
        for controller in self._discovery.controllers.values():
            if controller.effects_writer:
                controller.effects_writer.show(
                    effects.get(controller.effects_writer, DualSenseEffects())
                )
        for event in events:
            if config.feedback.rumble:
                self._cue(event)
            # A battery that was low before the pad joined now has a player to warn.
            if isinstance(event.what, PlayerJoined):
                for pad in self._pads_at(event.seat):
                    if pad.battery.exists:
                        pad.battery.request()

    def identify(self, seat: int) -> None:
        """The seat's pad rumbles as many times as its number, and shows it again."""
        player, pads = self._ledger.require_player(seat), self._pads_at(seat)
        if not pads:
            raise errors.DeviceUnavailable(f"seat {seat}: {self._ledger.problem_of(player)}")
        for pad in pads:
            pad.leds.request()
        if not _motors_of(pads):
            raise errors.UnsupportedDevice(f"the device in seat {seat} cannot rumble")
        for motor in _motors_of(pads):
            motor.play("cue", IDENTIFY_PULSE, seat)

    def caller_vanished(self, caller: str) -> None:
        for rumble in self._rumbles.values():
            if rumble.caller == caller:
                rumble.erase(CALL)

    def _pads_at(self, seat: int) -> list[Controller]:
        player = self._ledger.player_at(seat)
        return self._discovery.all_of(player.source.device) if player and player.source else []

    def _cue(self, event: Event) -> None:
        match event.what:
            case JoinRefused(device=device) | LeaveRefused(device=device):
                pads, cue = self._discovery.all_of(device), REFUSAL
            case BatteryLow(critical=critical):
                pads, cue = self._pads_at(event.seat), BATTERY_CRITICAL if critical else BATTERY_LOW
            case PlayerJoined():
                pads, cue = self._pads_at(event.seat), WELCOME
            case PlayerDroppedOut():
                return
            case _:
                pads = [pad for seat in event.seats_by_gesture for pad in self._pads_at(seat)]
                cue = WELCOME
        for motor in _motors_of(pads):
            motor.play("cue", *cue)


def _motors_of(pads: list[Controller]) -> list[Motor]:
    return [pad.motor for pad in pads if pad.motor]
