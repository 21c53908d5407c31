"""One pairing window: look for a pad in pairing mode, pair it, and keep it only if it is a pad.

Before a device is paired, all that we have is its own claim. So it is paired on trial. Notes keep
its keys from the desktop and make sure of its removal, until its input nodes have shown what it is.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Container
from contextlib import suppress

from padseatd.protocol.wireless import PairingProgress, Stage
from padseatd.transport.connection import BusError
from padseatd.wireless.agent import Agent
from padseatd.wireless.bluez import ADAPTER, DEVICE, BlueZ, Remote, cause_of
from padseatd.wireless.inspection import Finding, Inspection
from padseatd.wireless.notes import ADDRESS, Notes

MAX_ATTEMPTS = 2
CALL_PATIENCE = 20.0
NODES_PATIENCE = 20.0
OLD_KEYS_PATIENCE = 8.0

_REFUSALS: dict[Finding, str] = {
    "keyboard": "can type, so it was not kept; if you trust it, pair it in the desktop's settings",
    "other": "is no game pad, so it was not kept",
}


class Refused(Exception):
    """The device is not kept. The text follows its name."""

    def __init__(self, text: str, *, try_again: bool = False) -> None:
        super().__init__(text)
        self.try_again = try_again


class Window:
    def __init__(
        self,
        bluez: BlueZ,
        notes: Notes,
        inspect: Callable[[str, Container[str]], Inspection],
        report: Callable[[PairingProgress], None],
    ) -> None:
        self._bluez = bluez
        self._notes = notes
        self._inspect = inspect
        self._report = report
        self._agent = Agent(bluez)
        self._attempts: Counter[str] = Counter()
        # A stranger may use the address of the user's keyboard, which must not cost its pairing.
        self._off_limits = {
            own.address
            for own in bluez.remotes
            if own.values.get("Blocked")
            or ((own.paired or own.connected) and not own.claims_to_be_pad)
        }

    async def run(self, seconds: float) -> PairingProgress:
        """An attempt that is under way when the time is up may still finish."""
        loop, adapters = asyncio.get_running_loop(), self._bluez.require_adapters()
        deadline = loop.time() + seconds
        unpairable = [path for path in adapters if not self._bluez.adapters[path].get("Pairable")]
        try:
            await self._agent.register()
            while (left := deadline - loop.time()) > 0 and (remote := await self._search(left)):
                if await self._attempt(remote):
                    return _progress("paired", remote, "is paired and connected")
            return PairingProgress("timed-out", "no pad was paired")
        finally:
            for path in unpairable:  # Registering an agent has made it pairable.
                with suppress(BusError, OSError, ValueError):
                    await self._bluez.set(path, ADAPTER, "Pairable", False)

    async def _search(self, seconds: float) -> Remote | None:
        """The scan stops before pairing starts, because some adapters cannot do both."""
        bluez, adapters = self._bluez, self._bluez.require_adapters()
        for path in adapters:
            await bluez.call(path, ADAPTER, "StartDiscovery")
        self._report(PairingProgress("searching", "looking for a pad in pairing mode"))
        await bluez.until(lambda: self._candidate(), seconds)
        remote = self._candidate()
        for path in adapters:
            with suppress(BusError):  # The adapter has gone, or was switched off.
                await bluez.call(path, ADAPTER, "StopDiscovery")
        return remote

    def _candidate(self) -> Remote | None:
        """Choose a pad that we know, or else the nearest one. Raises BluetoothUnavailable."""
        self._bluez.require_adapters()
        candidates = [
            own
            for own in self._bluez.remotes
            if own.claims_to_be_pad
            and own.is_in_pairing_mode
            and ADDRESS.fullmatch(own.address)
            and own.address not in self._off_limits
        ]
        return max(candidates, key=lambda own: (own.paired, own.values["RSSI"]), default=None)

    async def _attempt(self, remote: Remote) -> bool:
        self._report(_progress("pairing", remote, "was found, and is being paired"))
        try:
            if remote.paired:
                return await self._reconnect(remote)
            self._agent.welcome = remote.path
            await self._pair_on_trial(remote)
            return True
        except Refused as refusal:
            self._attempts[remote.first_address] += 1
            if not refusal.try_again or self._attempts[remote.first_address] >= MAX_ATTEMPTS:
                self._off_limits |= {remote.address, remote.first_address}
            self._report(_progress("refused", remote, str(refusal)))
            return False
        finally:
            self._agent.welcome = ""

    async def _reconnect(self, remote: Remote) -> bool:
        """Try the old pairing. A pad that was paired to a console since has lost it.

        That pad is removed, so that the search finds it again as a new one.
        """
        inspection = self._inspect(remote.address, self._paired_beside(remote))
        self._notes.withhold_keys(remote.address)
        with suppress(BusError, TimeoutError):
            await self._bluez.call(remote.path, DEVICE, "Connect", timeout=OLD_KEYS_PATIENCE)
        finding = await inspection.finding(OLD_KEYS_PATIENCE) if remote.connected else "nothing"
        if finding != "pad" or not remote.bonded:
            await self._bluez.remove(remote)
            self._notes.allow_keys(remote.address)
            return False
        await self._bluez.set(remote.path, DEVICE, "Trusted", True)
        return True

    async def _pair_on_trial(self, remote: Remote) -> None:
        notes, others = self._notes, self._paired_beside(remote)
        addresses: set[str] = set()

        def note_address() -> None:
            if remote.address not in addresses:
                addresses.add(remote.address)
                notes.begin("remove", remote.address)
                notes.withhold_keys(remote.address)

        with notes.withholding_all_keys(but=others):
            try:
                note_address()
                inspection = self._inspect(remote.address, others)
                await self._ask(remote, "Pair")
                note_address()
                await self._check(remote, inspection)
                await self._bluez.set(remote.path, DEVICE, "Trusted", True)
            except BaseException:  # That includes the opener's leaving, which cancels us.
                await self._bluez.remove(remote)
                for address in addresses:
                    notes.allow_keys(address)
                    notes.finish("remove", address)
                raise
            for address in addresses:
                notes.finish("remove", address)

    async def _check(self, remote: Remote, inspection: Inspection) -> None:
        """Raises Refused unless the device, which is paired now, turns out to be a pad."""
        await self._ask(remote, "Connect")
        finding = await inspection.finding(NODES_PATIENCE)
        if finding in _REFUSALS:
            raise Refused(_REFUSALS[finding])
        if finding == "nothing" or not remote.bonded:
            raise Refused("did not finish pairing", try_again=True)

    async def _ask(self, remote: Remote, member: str) -> None:
        try:
            await self._bluez.call(remote.path, DEVICE, member, timeout=CALL_PATIENCE)
        except (BusError, TimeoutError) as error:
            # Many pads connect by themselves as soon as they are paired, which fails our call.
            if member == "Pair" or not remote.connected:
                raise Refused(f"could not be paired: {cause_of(error)}", try_again=True) from None

    def _paired_beside(self, remote: Remote) -> set[str]:
        paired = {own.address for own in self._bluez.remotes if own.paired or own.trusted}
        return set(filter(ADDRESS.fullmatch, paired)) - {remote.address}


def _progress(stage: Stage, remote: Remote, what: str) -> PairingProgress:
    return PairingProgress(stage, f"{remote.name} {what}", remote.name, remote.address)
