"""Decides when a Bluetooth pad has lain unused for long enough to be switched off."""

import math
from dataclasses import dataclass

from padseatd import errors
from padseatd.daemon.activity import Activity
from padseatd.daemon.controller import Context
from padseatd.daemon.power_switch import PowerSwitch
from padseatd.roster import presence
from padseatd.roster.model import Device
from padseatd.tasks import spawn

WARNING_TIME = 30.0


@dataclass
class Spell:
    """A time for which a pad has not been used."""

    since: float
    warned_at: float | None = None
    busy: bool = False


class IdlePads:
    def __init__(self, context: Context, activity: Activity, switch: PowerSwitch) -> None:
        self._context = context
        self._dispatcher = context.dispatcher
        self._activity = activity
        self._switch = switch
        self._spells: dict[str, Spell] = {}
        """Each pad that may be switched off has a spell, under its id."""

    def beat(self, direct: bool) -> None:
        """With `direct` a game has the physical pads, so we may not see their use."""
        limit, clock = self._context.config.wireless.idle_off, self._dispatcher.clock
        if not limit or direct or clock.paused:
            self._spells.clear()
            return
        now, notice = clock.now().awake, min(WARNING_TIME, limit / 2)
        pads = [pad for pad in self._switch.wireless_pads if self._may_go_off(pad)]
        self._spells = {pad.id: self._spell_of(pad, now) for pad in pads}
        for pad in pads:
            spell = self._spells[pad.id]
            if spell.warned_at is None:
                is_due = now - spell.since >= limit - notice
            else:
                is_due = now - spell.warned_at >= notice
            if is_due and not spell.busy:
                spell.busy = True
                spawn(self._warn_or_switch_off(pad, spell, notice))

    def _may_go_off(self, pad: Device) -> bool:
        """Return whether the pad may go off for being idle.

        It must be on battery, its use must be visible to us, and it must have been used since it
        last failed to go off.
        """
        ledger, stubborn = self._dispatcher.ledger, self._switch.stubborn
        used_at = self._activity.used_at(pad) or -math.inf
        addresses = self._switch.addresses_of(pad)
        for address in addresses & stubborn.keys():
            if used_at > stubborn[address]:
                del stubborn[address]
        is_heard = bool(pad.info.key_sets) and not (pad.grabbed_elsewhere or pad.captured)
        return is_heard and not ledger.is_charging(pad) and addresses.isdisjoint(stubborn)

    def _spell_of(self, pad: Device, now: float) -> Spell:
        spell, used_at = self._spells.get(pad.id, Spell(now)), self._activity.used_at(pad)
        return Spell(used_at) if used_at is not None and used_at > spell.since else spell

    async def _warn_or_switch_off(self, pad: Device, spell: Spell, notice: float) -> None:
        addresses = self._switch.addresses_of(pad)
        try:
            if spell.warned_at is None:
                await self._switch.check(pad)
                self._dispatcher.run(presence.warn_of_power_off, pad.id, notice)
                spell.warned_at, spell.busy = self._dispatcher.clock.now().awake, False
            else:
                await self._switch.switch_off(pad, "idle")
        except errors.UnknownDevice:
            pass  # The pad has gone by itself meanwhile.
        except errors.PadseatError as error:
            self._switch.give_up_on(addresses, f"{pad.info.name} cannot be switched off: {error}")
