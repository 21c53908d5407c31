"""Where a decoder's frames go, and what of them is kept from games."""

from functools import partial

from padseatd.protocol.pad import SPARE_COUNT, SPARES_SHIFT, Axis
from padseatd.relay.decoder import AT_REST, Decoder, Sink
from padseatd.relay.stream import State

_AFTER_SPARES = SPARES_SHIFT + SPARE_COUNT
_TRIGGER_BITS = {Axis.LEFT_TRIGGER: 1 << _AFTER_SPARES, Axis.RIGHT_TRIGGER: 2 << _AFTER_SPARES}
"""Here a trigger that is pulled counts as one more button."""


class Gate:
    """While nothing is hidden, it is not on the frames' path."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self._reserved = 0
        self._held_over = 0
        """These buttons stay hidden from games until they are let go."""
        self._games = _all_of([])
        self._others: list[Sink] = []

    @property
    def state(self) -> State:
        """Return the pad's state as games see it."""
        return self._seen(self.decoder.buttons, self.decoder.axes)

    def hide_held(self, buttons: int = -1) -> None:
        self._held_over |= self._held(self.decoder.buttons, self.decoder.axes) & buttons

    def reserve(self, buttons: int) -> None:
        self.hide_held(self._reserved & ~buttons)
        self._reserved = buttons

    def connect(self, games: list[Sink], others: list[Sink]) -> None:
        self._held_over &= self._held(self.decoder.buttons, self.decoder.axes)
        self._games, self._others = _all_of(games), others
        self._choose_sink()

    def _choose_sink(self) -> None:
        games = self._take if self._reserved or self._held_over else self._games
        self.decoder.sink = _all_of([games, *self._others])

    def _take(self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int) -> None:
        if self._held_over:
            self._held_over &= self._held(buttons, axes)
            self._choose_sink()
            buttons, axes = self._seen(buttons, axes)
        self._games(buttons & ~self._reserved, axes, moved, words, at)

    def _held(self, buttons: int, axes: list[int]) -> int:
        pulled = (
            bit
            for axis, bit in _TRIGGER_BITS.items()
            if axis in self.decoder.TRIGGERS and axes[axis] > AT_REST
        )
        return buttons | sum(pulled)

    def _seen(self, buttons: int, axes: list[int]) -> State:
        hidden = self._reserved | self._held_over
        shown = dict(enumerate(axes)) | {a: 0 for a, bit in _TRIGGER_BITS.items() if hidden & bit}
        return buttons & ~hidden, list(shown.values())


class Gates(dict[Decoder, Gate]):
    """All seats share these, so that what is hidden stays so through a swap."""

    def __missing__(self, decoder: Decoder) -> Gate:
        gate = self[decoder] = Gate(decoder)
        return gate


def _all_of(sinks: list[Sink]) -> Sink:
    return sinks[0] if len(sinks) == 1 else partial(_tell_each, sinks)


def _tell_each(
    sinks: list[Sink], buttons: int, axes: list[int], moved: int, words: memoryview, at: int
) -> None:
    for sink in sinks:
        sink(buttons, axes, moved, words, at)
