"""Decides which nodes are hidden, and has the root helper see to it.

udev hides a likely pad provisionally, before anybody can open it. Here we let go of those that
we do not manage, and hide what udev missed or what was there before us.
"""

import asyncio
import os
import socket

import structlog

from padseatd.devices.backend import DeviceFile
from padseatd.service.attached import Attached
from padseatd.service.inventory import Inventory
from padseatd.system.helper_client import HelperClient
from padseatd.tasks import Chore

log = structlog.get_logger()

RETRY = 2.0


class Concealment:
    def __init__(self, helper: HelperClient, inventory: Inventory) -> None:
        self.chore = Chore(self._reconcile)
        self._helper = helper
        self._inventory = inventory
        self._enabled: bool | None = None
        self._ended = False
        self._restored = False
        self._lease: socket.socket | None = None
        self._verdicts: dict[str, bool] = {}
        self._asked: dict[str, bool] = {}
        """Verdicts that the helper has, and that udev has not yet confirmed."""
        self._complained = False

    def enable(self, enabled: bool) -> None:
        if enabled != self._enabled and not self._ended:
            self._enabled = enabled
            self.chore.request()

    def end(self) -> None:
        self.enable(False)
        self._ended = True

    async def _reconcile(self) -> None:
        if self._helper.path is None or self._enabled is None:
            return
        try:
            if self._enabled:
                await self._hide()
            elif not self._restored:
                self._drop_lease()
                await asyncio.to_thread(self._helper.restore_all)
                self._restored = True
            self._complained = False
        except OSError as error:
            if not self._complained:
                log.warning(
                    f"pads cannot be hidden or restored just now: {error.strerror or error}"
                )
            self._complained = True
            self._drop_lease()
            self.chore.request_in(RETRY)

    async def _hide(self) -> None:
        if self._lease is None:
            self._restored = False
            self._lease = await asyncio.to_thread(self._helper.take_lease)
            asyncio.get_running_loop().add_reader(self._lease, self._helper_went)
        files = self._inventory.backend.files
        self._verdicts = {
            syspath: verdict
            for syspath, file in files.items()
            if (verdict := self._should_hide(file)) is not None
        }
        wrong = {path: hide for path, hide in self._verdicts.items() if hide != files[path].hidden}
        news = {path: hide for path, hide in wrong.items() if self._asked.get(path) != hide}
        self._asked = wrong
        if news:
            hide = [path for path in news if news[path]]
            # A node that went while it was being judged is not worth a line in the journal.
            release = [path for path in news if not news[path] and os.path.exists(path)]
            for verb, paths in (("hiding", hide), ("letting go of", release)):
                if paths:
                    names = ", ".join(sorted(files[path].path for path in paths))
                    log.info(f"{verb} {names}")
            await asyncio.to_thread(self._helper.decide, hide, release)

    def _should_hide(self, file: DeviceFile) -> bool | None:
        """None while it is too early to tell."""
        inventory = self._inventory
        if file.path.startswith("/dev/hidraw"):
            parent, pads = file.owner, inventory.pads_under(file.owner)
        elif device := inventory.devices.get(file.owner):
            if device.verdict.kind not in ("motion", "touchpad"):
                return _is_managed(device)
            parent, pad = device.node.parent, inventory.pad_of(device)
            pads = [pad] if pad else []
        else:
            return False if file.owner in inventory.ignored else None
        # A pad that is being unplugged loses its nodes one by one. The rest stay closed.
        if any(map(_is_managed, pads)) or (not pads and self._verdicts.get(file.syspath)):
            return True
        return None if parent and inventory.is_settling(parent) else False

    def _helper_went(self) -> None:
        self._drop_lease()
        self.chore.request()

    def _drop_lease(self) -> None:
        if self._lease:
            asyncio.get_running_loop().remove_reader(self._lease)
            self._lease.close()
        self._lease, self._asked = None, {}


def _is_managed(device: Attached) -> bool:
    return device.verdict.layout is not None and not device.failure
