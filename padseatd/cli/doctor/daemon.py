"""What the daemon says, if it answers."""

import asyncio
import os
from dataclasses import dataclass

from padseatd import errors
from padseatd.client import Client, Device
from padseatd.outputs import store

PATIENCE = 15.0


@dataclass(frozen=True)
class DaemonView:
    bus: str = "system"
    failure: str = ""
    """This says why the daemon could not be asked."""
    devices: tuple[Device, ...] = ()
    refusal: str = ""
    """This says why the daemon does not let us read input."""
    drops_streams: bool = False
    """The daemon answered, but fell off the bus when it sent a stream."""
    kept_by_systemd: int | None = None
    """This many of the daemon's descriptors will outlive a restart, if that is known."""

    @property
    def is_service(self) -> bool:
        """Return whether the daemon runs as the service, and is no demo or trial on another bus."""
        return not self.failure and self.bus == "system"


async def ask(bus: str | None) -> DaemonView:
    bus = bus or os.environ.get("PADSEATD_BUS") or "system"
    try:
        async with asyncio.timeout(PATIENCE), Client(bus) as client:
            devices, refusal = tuple(await client.list_devices()), ""
            try:
                (await client.open_input_socket(1)).close()
            except errors.NotAuthorized as error:
                refusal = str(error)
            except errors.LimitExceeded:
                pass  # The limit is looked at after polkit has agreed.
            except errors.NotRunning:
                return DaemonView(bus, "", devices, drops_streams=True)
            kept = await store.count_kept("padseatd_2eservice") if bus == "system" else None
            return DaemonView(bus, "", devices, refusal, kept_by_systemd=kept)
    except TimeoutError:
        return DaemonView(bus, f"padseatd has not answered within {PATIENCE:g} s")
    except errors.PadseatError as error:
        return DaemonView(bus, str(error))
