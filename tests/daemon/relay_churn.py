"""Puts a relay through all that it can be asked, and prints the cycles that this leaves behind.

It is a program of its own, because a relay takes over the process's alarm signal.
"""

import gc
import os
import socket
from itertools import product

from padseatd.devices.hardware.models import MODELS
from padseatd.devices.layouts.layout import rules_for
from padseatd.protocol.input_event import pack_frame
from padseatd.protocol.pad import Button
from padseatd.relay import messages as m
from padseatd.relay.encoders import ENCODERS
from padseatd.relay.process import Relay
from padseatd.testing.pad import layout_of

NODE = MODELS["xbox360"]
RULES = rules_for(layout_of(NODE).bindings, NODE.description)
PAIR = (("pair", ""), (("a", ""), ("b", "")), True)


def churn(relay, encoder, reserved, version):
    def ask(request, with_fd=False):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ends.append(ours)
        with theirs:
            relay._answer(m.decode(m.encode(request)), [os.dup(theirs.fileno())] * with_fd)
        return ours

    ends = []
    pad = ask(m.Watch("a", {"": RULES}, []), True)
    ask(m.Watch("b", {"": RULES}, []), True)
    ask(m.Watch("gyro", {"motion": []}, []), True)
    ask(m.Watch("touch", {"touchpad": []}, []), True)
    ask(m.AttachPad(1, encoder), True)
    ask(m.OpenStream(1, 1, version, ("motion", "touchpad") * (version - 1), False), True)
    parts = ((1, "motion", "gyro"), (1, "touchpad", "touch"))
    route = m.NO_ROUTE._replace(parts=parts, reserved=reserved, hiding_held=[1])
    ask(route._replace(sources={1: ("a", "")}))
    pad.send(pack_frame([(1, 304, 1)]))
    relay._serve(relay._readiness.ready())
    ask(route._replace(sources={1: PAIR[0]}, merged=(PAIR,), intercepted=True, interceptors=(1,)))
    ask(route._replace(sources={1: PAIR[0]}, merged=(PAIR,)))
    ask(m.Watch("a", {"": RULES}, [(1, 304, 1)]), True)
    for key in ("a", "b", "gyro", "touch"):
        ask(m.Forget(key))
    for request in (m.NO_ROUTE, m.CloseStream(1), m.DetachPad(1, encoder)):
        ask(request)
    for end in ends:
        end.close()


if __name__ == "__main__":
    channels = [socket.socketpair(type=socket.SOCK_SEQPACKET) for _ in range(2)]
    relay = Relay(channels[0][0], channels[1][0])
    gc.collect()
    gc.disable()
    gc.set_debug(gc.DEBUG_SAVEALL)
    for case in product(ENCODERS, (0, int(Button.GUIDE)), (1, 2)):
        churn(relay, *case)
    gc.collect()
    print(sorted({type(thing).__name__ for thing in gc.garbage}))
