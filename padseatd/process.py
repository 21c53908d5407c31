"""The life of the daemon's process: start, signals, watchdog and exit."""

import asyncio
import gc
import os
import signal
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import structlog

from padseatd import __version__, files
from padseatd.bus.reconnect import stay_on_bus
from padseatd.bus.systemd import is_stopping_for_good
from padseatd.daemon.app import Daemon, Hardware
from padseatd.daemon.configuration import Paths
from padseatd.devices.hardware.kernel import KernelBackend
from padseatd.devices.hardware.simulated import SimulatedBackend
from padseatd.errors import Failed
from padseatd.outputs.numbering import Numbering
from padseatd.outputs.target import Target
from padseatd.outputs.targets.dualsense import DualSense
from padseatd.outputs.targets.fake import FakeTarget
from padseatd.outputs.targets.xbox_hid import XboxHid
from padseatd.outputs.targets.xbox_uinput import XboxUinput
from padseatd.protocol.names import PAD_KINDS
from padseatd.relay.link import RelayLink
from padseatd.system import journal, notify
from padseatd.system.errands import Errands
from padseatd.system.helper import open_allowed
from padseatd.system.helper_client import HelperClient
from padseatd.system.process_name import set_process_name
from padseatd.tasks import spawn

log = structlog.get_logger()

EXIT_FAILURE = 1
EXIT_BAD_CONFIG = 78
"""The unit does not restart after this one."""

RESTORE_PATIENCE = 30
MAX_THREADS = 48
"""Threads are made as needed. Each device that hangs holds one."""


class Process:
    def __init__(self, daemon: Daemon, bus: str) -> None:
        self._bus = bus
        self._exit: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._daemon = daemon
        self._started = False
        self._ready = asyncio.Event()

    async def run(self) -> int:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
        loop.set_exception_handler(_log_fault)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._finish, 0)
        loop.add_signal_handler(signal.SIGHUP, lambda: spawn(self._reload()))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # `main` has held it back.
        self._vital(stay_on_bus(self._bus, self._daemon, self._tried_bus, self._announce))
        status = await self._exit
        notify.send("STOPPING=1")
        if self._started:
            # The helper would restore the pads anyway, but only after `systemctl stop` returns.
            if self._daemon.paths.helper and await is_stopping_for_good():
                notify.send(f"EXTEND_TIMEOUT_USEC={(RESTORE_PATIENCE + 5) * 1_000_000}")
                await self._daemon.presenter.restore_pads(RESTORE_PATIENCE)
            self._daemon.stop()
        log.info("stopped")
        return status

    async def _tried_bus(self, failure: str) -> None:
        if not self._started:
            if failure and "NOTIFY_SOCKET" not in os.environ:
                raise Failed(f"{failure}; choose a bus with --bus, or try --demo")
            self._started = True
            try:
                await self._daemon.start(self._bus)
            except OSError as error:
                raise RuntimeError("the devices cannot be watched") from error
            self._vital(self._daemon.heartbeat.run())
            await self._daemon.presenter.settled()
            gc.freeze()  # What exists now stays, so collections need not look at it.
        if failure:
            self._announce()

    def _announce(self) -> None:
        if not self._ready.is_set():
            self._ready.set()
            log.info(
                f"padseatd {__version__} is ready, with {self._daemon.ledger.seat_count} seats"
            )
            notify.send("READY=1")

    async def _reload(self) -> None:
        await self._ready.wait()
        notify.reloading()
        with suppress(files.FileError):
            await self._daemon.configuration.reload()
        notify.send("READY=1")

    def _vital(self, work: Any) -> None:
        """Without this task there is no daemon, so let systemd start a new one."""

        async def guard() -> None:
            try:
                await work
            except Failed as error:
                log.error(str(error))
                self._finish(EXIT_FAILURE)
            except Exception:
                log.exception("an internal error")
                self._finish(EXIT_FAILURE)

        spawn(guard())

    def _finish(self, status: int) -> None:
        if not self._exit.done():
            self._exit.set_result(status)


def run(arguments: Namespace, relay: RelayLink) -> NoReturn:
    set_process_name("padseatd")
    journal.configure(arguments.log_level)

    async def main() -> NoReturn:
        try:
            paths = _paths(arguments.config)
            daemon = Daemon(paths, _hardware(arguments, paths.helper), relay)
            status = await Process(daemon, arguments.bus).run()
        except files.FileError as error:
            for line in str(error).splitlines():
                log.error(line)
            status = EXIT_BAD_CONFIG
        # An orderly exit would wait for threads, and one may be stuck in a device.
        os._exit(status)

    asyncio.run(main())


def _paths(config: Path | None) -> Paths:
    own_state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "padseatd")
    return Paths(
        config=config or files.DEFAULT_CONFIG,
        config_required=config is not None,
        runtime=notify.directory("RUNTIME_DIRECTORY"),
        state=notify.directory("STATE_DIRECTORY") or own_state,
        helper=os.environ.get("PADSEATD_HELPER"),
    )


def _hardware(arguments: Namespace, helper_path: str | None) -> Hardware:
    if arguments.simulate:
        backend = SimulatedBackend()
        fakes: dict[str, list[Target]] = {kind: [FakeTarget(kind)] for kind in PAD_KINDS}
        return Hardware(backend, fakes, backend) if arguments.fake_pads else Hardware(backend)
    helper = HelperClient(helper_path) if helper_path else None
    open_node = helper.open if helper else open_allowed
    # HID pads need the helper and our udev rule, which keeps their hidraw nodes from games.
    xbox: list[Target] = [XboxUinput(open_node, classic=False)]
    xbox[:0] = [XboxHid(open_node)] if helper else []
    kinds: dict[str, list[Target]] = {
        "xbox": xbox,
        "dualsense": [DualSense(open_node), *xbox] if helper else xbox,
        "classic": [XboxUinput(open_node, classic=True)],
    }
    kernel = KernelBackend(open_node, helper.errands if helper else Errands)
    return Hardware(kernel, kinds, helper, Numbering(open_node, reserves=bool(helper)))


def _log_fault(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    log.error(context["message"], exc_info=context.get("exception"))
