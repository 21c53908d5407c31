"""Has the helper hide the nodes that we manage, and let go of all others.

udev hides a likely pad provisionally, before anybody can open it. Here we let go of those that
we do not manage, and hide what udev missed or what was there before us.
"""

import asyncio
from contextlib import suppress
from typing import Protocol

import structlog

from padseatd.daemon.discovery import Discovery
from padseatd.devices.hardware.backend import Backend
from padseatd.system.helper_client import RETRY
from padseatd.tasks import Reconciler

log = structlog.get_logger()


class Hider(Protocol):
    """Hides and releases nodes. Each method may block, and may raise OSError."""

    def decide(self, hide: list[str], release: list[str]) -> None:
        """Take verdicts by sysfs path, and hide newcomers from now on."""

    def withdraw(self, syspaths: list[str]) -> None:
        """Tell running programs that these hidden nodes have gone."""

    def restore_all(self) -> None: ...


class Hiding:
    def __init__(self, hider: Hider | None, backend: Backend, discovery: Discovery) -> None:
        self.work = Reconciler(self._reconcile)
        self._hider = hider
        self._backend = backend
        self._discovery = discovery
        self._wanted: bool | None = None
        self._told: bool | None = None
        self._asked: dict[str, bool] = {}
        """Verdicts that the helper has, and that udev has not yet confirmed."""
        self._complained = False

    def want(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            self.work.request()

    def start_afresh(self) -> None:
        """Send every verdict again, since the helper may know nothing of what we told it."""
        self._told, self._asked = None, {}
        self.work.request()

    async def withdraw_from_programs(self, pause: float) -> None:
        """Have programs drop the pads that they opened while those were not hidden.

        A program would keep each as a dead pad, in the place where a virtual pad belongs.
        """
        await self.work.done()
        by_pad: dict[str, list[str]] = {}
        for path, file in self._backend.files.items():
            if not file.is_part and self._discovery.should_hide(file):
                by_pad.setdefault(file.group, []).append(path)
        for paths in by_pad.values():
            if self._hider and self._wanted:
                with suppress(OSError):  # `_reconcile` reports a helper that is in trouble.
                    await asyncio.to_thread(self._hider.withdraw, paths)
                await asyncio.sleep(pause)

    async def _reconcile(self) -> None:
        if self._hider is None or self._wanted is None:
            return
        told, self._told = self._told, self._wanted
        try:
            if self._wanted:
                await self._hide(self._hider, first=not told)
            elif told is not False:
                self._asked = {}
                await asyncio.to_thread(self._hider.restore_all)
            self._complained = False
        except OSError as error:
            if not self._complained:
                log.warning(f"pads cannot be hidden or restored just now: {error.strerror}")
            self._complained, self._told, self._asked = True, None, {}
            self.work.request_in(RETRY)

    async def _hide(self, hider: Hider, first: bool) -> None:
        files = self._backend.files
        verdicts = {path: self._discovery.should_hide(file) for path, file in files.items()}
        wrong = {p: v for p, v in verdicts.items() if v is not None and v != files[p].hidden}
        news = {path: hide for path, hide in wrong.items() if self._asked.get(path) != hide}
        self._asked = wrong
        hide, release = ([path for path in news if news[path] is side] for side in (True, False))
        for verb, paths in (("hiding", hide), ("letting go of", release)):
            if paths:
                log.info(f"{verb} {', '.join(sorted(files[path].path for path in paths))}")
        if news or first:
            await asyncio.to_thread(hider.decide, hide, release)
