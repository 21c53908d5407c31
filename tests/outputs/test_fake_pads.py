import os
import threading

from padseatd.outputs.targets.fake import FakeTarget
from padseatd.protocol.input_event import EV_ABS, pack_frame


def test_a_fake_pad_takes_every_frame_while_the_event_loop_is_busy():
    """The daemon waits for the relay's answers, so the relay must never wait for the daemon."""
    pad = FakeTarget("xbox").create(1)

    def relay():
        for value in range(1, 2001):
            os.write(pad.fd, pack_frame([(EV_ABS, 0, value)]))

    writer = threading.Thread(target=relay, daemon=True)
    writer.start()
    writer.join(60)
    assert not writer.is_alive()
    assert pad.changes() == [(EV_ABS, 0, value) for value in range(977, 2001)]
    pad.destroy()
