"""Switches Bluetooth pads off, and sees to it that they can come back."""

import asyncio
from contextlib import suppress

import structlog
from evdev import ecodes

from padseatd import errors
from padseatd.daemon.bluetooth import Bluetooth
from padseatd.daemon.controller import Context
from padseatd.daemon.discovery import Discovery
from padseatd.roster import presence
from padseatd.roster.model import Device, OffCause
from padseatd.tasks import spawn
from padseatd.wireless import power
from padseatd.wireless.bluez import BlueZ, Remote

log = structlog.get_logger()

RETURN_PATIENCE = 10.0
"""A pad that is back this soon after it was let in again had never gone to sleep."""


class PowerSwitch:
    def __init__(self, context: Context, discovery: Discovery, bluetooth: Bluetooth) -> None:
        self.stubborn: dict[str, float] = {}
        """When each pad, by its address, was last found not to go off."""
        self._context = context
        self._dispatcher = context.dispatcher
        self._ledger = context.dispatcher.ledger
        self._discovery = discovery
        self._bluetooth = bluetooth
        self._kept_out: dict[str, asyncio.Task[None]] = {}

    def start(self) -> None:
        """A pad that we were switching off as we died, and that is still here, has stayed on."""
        for device in list(self._ledger.state.devices.values()):
            if device.switching_off:
                self._dispatcher.run(presence.set_switching_off, device.id, "")

    @property
    def wireless_pads(self) -> list[Device]:
        devices = self._ledger.state.devices.values()
        return [own for own in devices if not own.merged_into and self.addresses_of(own)]

    def addresses_of(self, device: Device) -> set[str]:
        """Return the Bluetooth addresses of a pad.

        It has none if any link is not over Bluetooth.
        """
        links = self._discovery.all_of(device.id)
        if all(own.is_pad and own.node.description.bus == ecodes.BUS_BLUETOOTH for own in links):
            return {own.node.uniq.lower() for own in links}
        return set()

    async def check(self, device: Device) -> None:
        """Raise what `switch_off` would, as far as that is known beforehand."""
        addresses = self._require_wireless(device)
        async with self._bluetooth.open() as bluez:
            self._links(bluez, device, addresses)

    async def switch_off(self, device: Device, cause: OffCause) -> None:
        addresses = self._require_wireless(device)
        async with self._bluetooth.open() as bluez:
            await self._switch_off(bluez, device, addresses, cause)

    async def switch_all_off(self) -> None:
        """Other software's virtual pads may claim to be on Bluetooth, and are passed over."""
        async with self._bluetooth.open() as bluez:
            bluez.require_adapters()
            linked = {remote.address for remote in bluez.remotes if remote.connected}
            pads = [(pad, self.addresses_of(pad)) for pad in self.wireless_pads]
            jobs = [
                self._switch_off(bluez, pad, own, "request") for pad, own in pads if own <= linked
            ]
            _raise_failures(await asyncio.gather(*jobs, return_exceptions=True))

    def give_up_on(self, addresses: set[str], reason: str) -> None:
        log.warning(f"{reason}; the pad is left on until it has been used again")
        self.stubborn |= dict.fromkeys(addresses, self._dispatcher.clock.now().awake)

    def _require_wireless(self, device: Device) -> set[str]:
        if addresses := self.addresses_of(device):
            return addresses
        raise errors.CannotPowerOff(
            f"{device.info.name} is not a pad that has Bluetooth as its only link"
        )

    def _links(self, bluez: BlueZ, device: Device, addresses: set[str]) -> list[Remote]:
        return [power.link_to(bluez, address, device.info.name) for address in addresses]

    async def _switch_off(
        self, bluez: BlueZ, device: Device, addresses: set[str], cause: OffCause
    ) -> None:
        links = self._links(bluez, device, addresses)
        self._ledger.require_device(device.id)
        hardware = self._ledger.hardware_of(device)
        for own in hardware:
            self._dispatcher.run(presence.set_switching_off, own.id, cause)
        try:
            jobs = [self._end_link(bluez, link) for link in links]
            _raise_failures(await asyncio.gather(*jobs, return_exceptions=True))
        finally:
            for own in hardware:
                with suppress(errors.UnknownDevice):  # The pad has gone, as it should.
                    self._dispatcher.run(presence.set_switching_off, own.id, "")

    async def _end_link(self, bluez: BlueZ, link: Remote) -> None:
        if not link.is_low_energy:
            await power.end_link(bluez, link)
            return
        address, seconds = link.address, 0.0
        if earlier := self._kept_out.get(address):
            earlier.cancel()
        self._bluetooth.notes.begin("let-in", address)
        try:
            await power.end_link(bluez, link)
            seconds = self._context.config.wireless.keep_out
        finally:
            self._kept_out[address] = spawn(self._let_in_after(seconds, address, link.name))

    async def _let_in_after(self, seconds: float, address: str, name: str) -> None:
        clock = self._dispatcher.clock
        deadline = clock.now().total + seconds
        # The time that the PC spends asleep counts too, which a single timer would miss.
        while (left := deadline - clock.now().total) > 0:
            await asyncio.sleep(min(left, 1.0))
        await self._bluetooth.finish("let-in", address)
        let_in_at = clock.now().awake
        await asyncio.sleep(RETURN_PATIENCE)
        if any(address in self.addresses_of(pad) for pad in self.wireless_pads):
            log.info(f"{name} was awake again as soon as it was let back in")
            self.stubborn[address] = let_in_at


def _raise_failures(results: list[BaseException | None]) -> None:
    failures = [result for result in results if result]
    if len(failures) > 1 and all(isinstance(own, errors.CannotPowerOff) for own in failures):
        raise errors.CannotPowerOff("\n".join(map(str, failures)))
    if failures:
        raise failures[0]
