"""The real daemon, with simulated devices, on a private bus."""

import asyncio
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from padseatd import errors
from padseatd.client import Client, Snapshot
from padseatd.client.background import BackgroundLoop
from padseatd.devices.node import Node
from padseatd.protocol import names
from padseatd.protocol.input_event import RawEvent
from padseatd.protocol.pad import NO_BUTTONS, Button
from padseatd.testing.bus import PrivateBus
from padseatd.testing.joy_cons import JoyConPair
from padseatd.testing.pad import SimulatedPad, node_of

START_TIMEOUT = 120.0


class SimulatedDaemon:
    """`config` is the text of a config file. Clients connect to `address`.

    With `fake_pads`, seats have virtual pads and pads are hidden, both in the daemon's memory.
    """

    def __init__(
        self, config: str = "", *, bus_type: type[PrivateBus] = PrivateBus, fake_pads: bool = False
    ) -> None:
        self._flags = ["--simulate", "--fake-pads"] if fake_pads else ["--simulate"]
        self._cleanup = ExitStack()
        self.directory = Path(
            self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="padseatd-"))
        )
        self.config_path = self.directory / "config.toml"
        self.config_path.write_text(config)
        self.bus = bus_type(self.directory)
        self.address = self.bus.address
        self.process: subprocess.Popen[bytes] | None = None
        self._client = Client(self.address, wait=True)
        self._background = BackgroundLoop()
        self._cleanup.callback(self.bus.stop)
        self._cleanup.callback(self.kill)
        self._cleanup.callback(self._background.close, self._client.close)

    def __enter__(self) -> Self:
        try:
            self._start_bus()
            self._background.submit(self._client.connect()).result()
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    @property
    def log(self) -> str:
        return (self.directory / "log").read_text()

    @property
    def snapshot(self) -> Snapshot:
        return self._background.submit(self._client.fetch_snapshot()).result()

    def start(self) -> None:
        """Start the daemon again after `kill`. The seats are as they were, with their pads lost."""
        # Without -P, a game's own platform.py in the working folder would replace Python's.
        command = [sys.executable, "-P", "-m", "padseatd", *self._flags, "--bus", self.address]
        own = {k: v for k, v in os.environ.items() if k not in ("NOTIFY_SOCKET", "WATCHDOG_USEC")}
        own |= dict.fromkeys(["RUNTIME_DIRECTORY", "STATE_DIRECTORY"], str(self.directory))
        with (self.directory / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*command, "--config", str(self.config_path)], env=own, stderr=log, process_group=0
            )
        self._end_with_us(self.process)
        self._background.submit(self._wait_until_up(self.process)).result()

    def kill(self) -> None:
        """End the daemon as a crash would."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def restart_bus(self) -> None:
        """Replace the bus under the daemon and its clients, and wait until the daemon is back."""
        assert self.process, "the daemon is not running"
        self.bus.stop()
        self._start_bus()
        self._background.submit(self._wait_until_up(self.process)).result()

    def configure(self, config: str) -> None:
        self.config_path.write_text(config)
        self._background.submit(self._client.reload()).result()

    def plug(
        self,
        model: str | Node = "xbox360",
        *,
        serial: str = "",
        port: str = "",
        held: Button = NO_BUTTONS,
        **conditions: Any,
    ) -> SimulatedPad:
        """`model` is a name in `MODELS`, or a device of your own. It has no serial unless given."""
        pad = SimulatedPad(self._simulator, node_of(model, serial, port), held, **conditions)
        self._cleanup.callback(lambda: pad.socket.close())  # A replug gives it another socket.
        return pad

    def join(self, model: str | Node = "xbox360", **details: Any) -> SimulatedPad:
        """Plug a pad in, and tap South on it. The arguments are those of `plug`."""
        pad = self.plug(model, **details)
        pad.tap(Button.SOUTH)
        return pad

    def pair(self, left: SimulatedPad, right: SimulatedPad) -> JoyConPair:
        """Hold L and R on two Joy-Cons, which makes them one pad and joins it."""
        pair = JoyConPair(left, right, self.advance)
        pair.tap(Button.LEFT_SHOULDER | Button.RIGHT_SHOULDER)
        return pair

    def advance(self, seconds: float) -> None:
        """Move the daemon's clock on, and return once all that fell due has happened.

        That covers held gestures, grace times and expiry. Rumble keeps to real time.
        """
        self._simulator("Advance", "d", float(seconds))

    def virtual_pad_events(self, seat: int) -> list[RawEvent]:
        """The latest events of the seat's virtual pad, as the default kind gives them."""
        return list(map(tuple, self._simulator("InspectVirtualPad", "u", seat)[0]["events"]))

    def rumble_virtual_pad(self, seat: int, strong: int, weak: int) -> None:
        """Rumble without end, as a game would. Magnitudes are 0 to 65535, and zeros stop it."""
        self._simulator("RumbleVirtualPad", "uqq", seat, strong, weak)

    def _start_bus(self) -> None:
        self.bus.start()
        assert self.bus.process
        self._end_with_us(self.bus.process)

    def _end_with_us(self, leader: subprocess.Popen[bytes]) -> None:
        """If we are killed, a shell in the leader's process group loses its input and ends it."""
        command = ["/bin/sh", "-c", "read line; kill -KILL 0"]
        guard = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=leader.pid)
        self._cleanup.enter_context(guard)
        self._cleanup.callback(guard.kill)

    def _simulator(self, member: str, *arguments: Any) -> list[Any]:
        call = self._client.call(names.ROOT, names.SIMULATOR, member, *arguments)
        return self._background.submit(call).result()

    async def _wait_until_up(self, process: subprocess.Popen[bytes]) -> None:
        async with asyncio.timeout(START_TIMEOUT):
            while process.poll() is None:
                try:
                    await self._client.fetch_snapshot()
                    return
                except errors.NotRunning:
                    await asyncio.sleep(0.02)
        raise errors.NotRunning(f"padseatd did not start:\n{self.log}")
