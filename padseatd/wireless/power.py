"""Switches a Bluetooth pad off, by ending its link. A pad that has no link goes to sleep."""

from padseatd import errors
from padseatd.transport.connection import PROPERTIES, PlainCall
from padseatd.wireless.bluez import DEVICE, BlueZ, Remote

DISCONNECT_PATIENCE = 10.0
RETURNS_WITHIN = 1.5
"""A pad that is back this soon has come by itself."""


def link_to(bluez: BlueZ, address: str, name: str) -> Remote:
    """The pad's link, if it is safe to end. Raises CannotPowerOff or BluetoothUnavailable."""
    bluez.require_adapters()
    remote = next((own for own in bluez.remotes if own.address == address and own.connected), None)
    if remote is None:
        raise errors.CannotPowerOff(f"BlueZ has no link to {name}")
    if not remote.trusted:
        raise errors.CannotPowerOff(
            f"{name} is not trusted in BlueZ, so it could not come back; "
            "'padseatctl doctor' says how to mend that"
        )
    return remote


async def end_link(bluez: BlueZ, remote: Remote) -> None:
    """A Low Energy pad is then kept out, until `recovery` lets it in again.

    Such a pad goes on advertising for a while, and BlueZ would reconnect it at once. It does not
    if the pad was untrusted at the moment of the disconnect. The three calls leave in one write,
    so the last one arrives whenever we may die.
    """
    calls: list[PlainCall] = [(remote.path, DEVICE, "Disconnect", "", [])]
    if remote.is_low_energy:
        distrust, trust = (
            (remote.path, PROPERTIES, "Set", "ssv", [DEVICE, "Trusted", value])
            for value in (False, True)
        )
        calls = [distrust, *calls, trust]
    earlier = bluez.links_ended[remote.path]

    def has_ended() -> bool:
        return not remote.connected or bluez.links_ended[remote.path] > earlier

    bluez.bus.send_together(bluez.owner, calls)
    if not await bluez.until(has_ended, DISCONNECT_PATIENCE):
        raise errors.CannotPowerOff(f"BlueZ did not end the link to {remote.name}")
    if await bluez.until(lambda: remote.connected, RETURNS_WITHIN):
        raise errors.CannotPowerOff(f"{remote.name} came back by itself; use its own button")
