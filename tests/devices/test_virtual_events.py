"""What the relay writes to a virtual pad leaves it in the decoder's state."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from padseatd.config.schema import Keyboard
from padseatd.daemon.bindings import keyboard_bindings
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.layouts.layout import rules_for
from padseatd.devices.layouts.spares import with_spares
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EV_SYN, EVENT, pack_frame
from padseatd.relay.decoder import Decoder
from padseatd.relay.encoders import XboxEvents
from padseatd.relay.seat import Seat
from tests.devices.catalogue import judge
from tests.formats.fuzzing import seeded

pytestmark = pytest.mark.slow

KEYS = [304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318]
SPARE_KEYS = range(704, 736)


def as_xbox(buttons, axes):
    up, down, left, right = (buttons >> bit & 1 for bit in range(11, 15))
    sticks = dict(zip((0, 1, 3, 4), axes, strict=False))
    others = {2: axes[4] // 128, 5: axes[5] // 128, 16: right - left, 17: down - up}
    state = {(EV_ABS, code): value for code, value in (sticks | others).items()}
    state |= {(EV_KEY, code): buttons >> bit & 1 for bit, code in enumerate(SPARE_KEYS, 15)}
    return state | {(EV_KEY, code): buttons >> bit & 1 for bit, code in enumerate(KEYS)}


def frames_of(description, rules):
    def events(kind, code):
        low, high = (0, 1) if kind == EV_KEY else description.axes[code][:2]
        return st.tuples(st.just(kind), st.just(code), st.integers(low, high))

    return st.lists(st.lists(st.one_of([events(*rule[:2]) for rule in rules]), max_size=4))


@pytest.mark.parametrize("model", ["xbox360", "dualsense", "snes", "keyboard"])
@seeded(60)
@given(data=st.data())
def test_the_virtual_pad_has_the_whole_state_after_every_frame(model, data):
    node = MODELS[model]
    layout = judge(node).layout
    layout = layout and with_spares(layout, node.description)
    bindings = layout.bindings if layout else keyboard_bindings(Keyboard(), [""])[""]
    rules = rules_for(bindings, node.description)
    decoder, seat, pad = Decoder(rules), Seat(1), {}
    reader, writer = os.pipe2(os.O_NONBLOCK)
    with open(reader, "rb", buffering=0) as kernel, open(writer, "wb"):
        seat.set_pad(XboxEvents(writer))
        seat.connect(decoder)
        for frame in data.draw(frames_of(node.description, rules)):
            decoder.consume(pack_frame(frame))
            written = [event[2:] for event in EVENT.iter_unpack(kernel.read(4096) or b"")]
            assert written[-1:] in ([], [(EV_SYN, 0, 0)])
            pad |= {(kind, code): value for kind, code, value in written if kind != EV_SYN}
            assert pad == as_xbox(decoder.buttons, decoder.axes)
