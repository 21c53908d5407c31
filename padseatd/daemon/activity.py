"""Knows when each pad was last in a person's use, and whether anybody is playing."""

from collections.abc import Callable

from padseatd.daemon.controller import Context
from padseatd.relay.messages import AskUse
from padseatd.roster.model import Device

PLAYING_FOR = 60.0
"""Play counts as going on for this long after the last use."""


class Activity:
    def __init__(self, context: Context) -> None:
        self.playing = False
        self.on_change: Callable[[], None] = lambda: None
        """This is called when `playing` has changed.

        The bus server sets it while it is connected.
        """
        self._context = context
        self._ledger = context.dispatcher.ledger
        self._clock = context.dispatcher.clock
        self._used_at: dict[str, float] = {}
        """This maps the key of each pad that has been used to the time of its last use."""
        self._played_at: float | None = None

    def used_at(self, device: Device) -> float | None:
        """When any of the pad's links or halves was last used, on the awake clock."""
        keys = [own.info.key for own in self._ledger.hardware_of(device)]
        return max((self._used_at[key] for key in keys if key in self._used_at), default=None)

    def beat(self) -> None:
        """`playing` changes only here, so that its timing does not give a press away."""
        self._look()
        recent = (
            self._played_at is not None and self._clock.now().awake - self._played_at < PLAYING_FOR
        )
        playing = recent and self._context.config.desktop.keep_awake
        if playing != self.playing:
            self.playing = playing
            self.on_change()

    def _look(self) -> None:
        # Keyboards are left out, since not even the timing of their keys may leave the relay.
        pads = {
            device.info.key: device
            for device in self._ledger.state.devices.values()
            if device.info.key_sets and device.info.kind != "keyboard"
        }
        self._used_at = {key: at for key, at in self._used_at.items() if key in pads}
        used = self._context.relay.call(AskUse(list(pads))) if pads else []
        now = self._clock.now().awake
        for key in used:
            self._used_at[key] = now
            if self._ledger.owners_of(self._ledger.whole_of(pads[key])):
                self._played_at = now
