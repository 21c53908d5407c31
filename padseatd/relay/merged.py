"""One source that is made of several: a pad's two links, or a pair's two halves."""

from functools import partial

from padseatd.relay.decoder import ALL_AXES, Decoder, GestureSink


class Merged(Decoder):
    """A pair's halves add up.

    Of a pad's links, the one that last sent input counts, or else the first.
    """

    def __init__(self, members: list[Decoder], halves: bool, on_gesture: GestureSink) -> None:
        super().__init__([], on_gesture)
        self.members = members
        self._halves = halves
        self.buttons = self._merge(members[0], members[0].buttons)

    def listen(self) -> None:
        for member in self.members:
            member.sink = partial(self._take, member)

    def _merge(self, speaker: Decoder, buttons: int) -> int:
        self.axes[:] = speaker.axes
        for other in self.members if self._halves else ():
            if other is not speaker:
                buttons |= other.buttons
                self.axes[:] = (a or b for a, b in zip(speaker.axes, other.axes, strict=True))
        return buttons

    def _take(
        self, speaker: Decoder, own: int, axes: list[int], moved: int, words: memoryview, at: int
    ) -> None:
        before, buttons = self.buttons, self._merge(speaker, own)
        self.frames += 1
        if self.sink is not None:
            self.sink(buttons, self.axes, ALL_AXES, words, at)
        self.buttons = buttons
        if (buttons | before) & self.interest:
            self._report(before, buttons, words, at)
