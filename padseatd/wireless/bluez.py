"""A live view of BlueZ's adapters and devices, and the calls that we make on them.

Each piece of work opens a bus connection of its own. BlueZ ends a connection's scan, agent and
unfinished pairing when it closes, so even a process that is killed leaves none of them behind.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from typing import Any

from padseatd import errors
from padseatd.text import escape_controls
from padseatd.transport.connection import (
    DRIVER,
    PROPERTIES,
    TIMEOUT,
    BusError,
    Connection,
    Incoming,
)

NAME = "org.bluez"
ADAPTER, DEVICE = f"{NAME}.Adapter1", f"{NAME}.Device1"

_OBJECT_MANAGER = f"{DRIVER}.ObjectManager"
_RULES = [
    f"type='signal',sender='{NAME}'",
    f"type='signal',sender='{DRIVER}',member='NameOwnerChanged',arg0='{NAME}'",
]
_HID_OVER_CLASSIC, _HID_OVER_GATT = (
    f"0000{number}-0000-1000-8000-00805f9b34fb" for number in ("1124", "1812")
)
_DISCOVERABLE_FLAGS = 0b11


@dataclass(frozen=True)
class Remote:
    """A device that BlueZ knows. `values` are its properties, and follow their changes."""

    path: str
    values: dict[str, Any]

    @property
    def adapter(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def address(self) -> str:
        return str(self.values.get("Address", "")).lower()

    @property
    def first_address(self) -> str:
        """A device may advertise under a private address, and tell its own only as it pairs."""
        return self.path.rpartition("/dev_")[2].replace("_", ":").lower()

    @property
    def name(self) -> str:
        return escape_controls(str(self.values.get("Alias") or self.address).strip())

    @property
    def paired(self) -> bool:
        return bool(self.values.get("Paired"))

    @property
    def bonded(self) -> bool:
        """Whether the pairing outlasts the link. BlueZ tells that apart since version 5.65."""
        return bool(self.values.get("Bonded", self.paired))

    @property
    def trusted(self) -> bool:
        return bool(self.values.get("Trusted"))

    @property
    def connected(self) -> bool:
        return bool(self.values.get("Connected"))

    @property
    def claims_to_be_pad(self) -> bool:
        return self.values.get("Icon") == "input-gaming"

    @property
    def is_low_energy(self) -> bool:
        services = self.values.get("UUIDs", ())
        return _HID_OVER_GATT in services and _HID_OVER_CLASSIC not in services

    @property
    def is_in_pairing_mode(self) -> bool:
        """BlueZ gives a signal strength only for what the running scan has heard."""
        flags = self.values.get("AdvertisingFlags") or [_DISCOVERABLE_FLAGS]
        return "RSSI" in self.values and bool(flags[0] & _DISCOVERABLE_FLAGS)


class BlueZ:
    def __init__(self, bus: Connection) -> None:
        self.bus = bus
        self.owner = ""
        """This is bluetoothd's unique name on the bus. A call to that never starts the service."""
        self.links_ended: Counter[str] = Counter()
        """Counts each device's disconnects, by path. A quick return may hide one from `until`."""
        self._objects: dict[str, dict[str, dict[str, Any]]] = {ADAPTER: {}, DEVICE: {}}
        self._changed = asyncio.Event()

    @classmethod
    @asynccontextmanager
    async def open(cls, bus: str) -> AsyncIterator["BlueZ"]:
        """Raises BluetoothUnavailable, also for a bus error that the block does not handle."""
        try:
            with closing(await Connection.open(bus)) as connection:
                bluez = cls(connection)
                await bluez._load()
                yield bluez
        except (BusError, ConnectionError, TimeoutError) as error:
            raise errors.BluetoothUnavailable(f"BlueZ has failed: {cause_of(error)}") from None

    @property
    def adapters(self) -> dict[str, dict[str, Any]]:
        return self._objects[ADAPTER]

    @property
    def remotes(self) -> list[Remote]:
        return [Remote(path, values) for path, values in self._objects[DEVICE].items()]

    def require_adapters(self) -> list[str]:
        """Return the paths of the adapters that are switched on, or raise if there are none."""
        if not self.owner or self.bus.closed.is_set():
            raise errors.BluetoothUnavailable("bluetooth.service has stopped")
        if not self.adapters:
            raise errors.BluetoothUnavailable("there is no Bluetooth adapter")
        if powered := [path for path, values in self.adapters.items() if values.get("Powered")]:
            return powered
        raise errors.BluetoothUnavailable("the Bluetooth adapter is switched off")

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition came true in time. It is checked after each change in BlueZ."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        return bool(condition())

    async def call(
        self, path: str, interface: str, member: str, *arguments: Any, timeout: float = TIMEOUT
    ) -> list[Any]:
        """Arguments, if there are any, follow their signature."""
        return await self.bus.call(self.owner, path, interface, member, *arguments, timeout=timeout)

    async def set(self, path: str, interface: str, name: str, value: bool) -> None:
        await self.call(path, PROPERTIES, "Set", "ssv", interface, name, value)

    async def remove(self, remote: Remote) -> None:
        """Disconnect the device, and delete its keys."""
        try:
            await self.call(remote.adapter, ADAPTER, "RemoveDevice", "o", remote.path)
        except BusError as error:
            if error.name != f"{NAME}.Error.DoesNotExist":
                raise

    async def _load(self) -> None:
        for rule in _RULES:
            await self.bus.ask_driver("AddMatch", "s", rule)
        try:
            (self.owner,) = await self.bus.ask_driver("GetNameOwner", "s", NAME)
        except BusError:
            raise errors.BluetoothUnavailable(
                "BlueZ is not running, which also happens when there is no Bluetooth adapter"
            ) from None
        (objects,) = await self.call("/", _OBJECT_MANAGER, "GetManagedObjects")
        for path, interfaces in objects.items():
            self._add(path, interfaces)
        self.bus.on_signal = self._on_signal

    def _on_signal(self, signal: Incoming) -> None:
        if (signal.sender, signal.member) == (DRIVER, "NameOwnerChanged"):
            self.owner = ""
            for kind, objects in self._objects.items():
                for path in list(objects):
                    self._drop(path, [kind])
        elif signal.sender != self.owner:
            return
        elif signal.member == "InterfacesAdded":
            self._add(*signal.body)
        elif signal.member == "InterfacesRemoved":
            self._drop(*signal.body)
        elif signal.member == "PropertiesChanged":
            interface, changed, invalidated = signal.body
            values = self._objects.get(interface, {}).get(signal.path, {})
            values.update(changed)
            if interface == DEVICE and changed.get("Connected") is False:
                self.links_ended[signal.path] += 1
            for name in invalidated:
                values.pop(name, None)
        self._changed.set()
        self._changed.clear()

    def _add(self, path: str, interfaces: dict[str, dict[str, Any]]) -> None:
        for kind in self._objects.keys() & interfaces.keys():
            self._objects[kind][path] = interfaces[kind]

    def _drop(self, path: str, interfaces: list[str]) -> None:
        for kind in self._objects.keys() & interfaces:
            # Whoever still holds the device sees it as neither paired nor connected.
            self._objects[kind].pop(path, {}).update(Paired=False, Bonded=False, Connected=False)


def cause_of(error: Exception) -> str:
    return escape_controls(str(error)) or "it does not answer"
