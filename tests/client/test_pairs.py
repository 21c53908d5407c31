"""A pair of Joy-Cons, through the whole daemon."""

import pytest

from padseatd.client import errors


@pytest.mark.parametrize("side", [0, 1], ids=["left", "right"])
def test_prepare_sees_another_programs_grab_on_either_half(daemon, couch, side):
    halves = [daemon.plug("joy-con-left"), daemon.plug("joy-con-right")]
    daemon.pair(*halves)
    halves[side].update(grabbed_elsewhere=True)
    session = couch.open_session()
    with pytest.raises(errors.SeatsNotReady, match="another program has grabbed Joy-Con pair"):
        couch.do(session.prepare())
    halves[side].update(grabbed_elsewhere=False)
    couch.do(session.prepare())
