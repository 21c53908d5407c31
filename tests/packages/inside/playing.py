"""What must hold however padseatd was installed."""

from contextlib import contextmanager

from tests.guest.inside.test_fail_safe import until_heard, until_hidden
from tests.guest.rig import system
from tests.guest.rig.uhid import DualSense
from tests.waiting import eventually


def plug_in(couch):
    """A pad, and who may open it while there is no padseatd."""
    pad = couch.keep(DualSense("a8:c9:fb:00:00:0a"))
    system.run("udevadm settle")
    access = system.access(pad.nodes)
    assert "user:alice:rw-" in access
    return pad, access


def join(couch, pad):
    couch.until(lambda _: couch.id_of(pad), "the pad is listed")
    pad.id = couch.id_of(pad)
    until_hidden(couch, pad)
    until_heard(couch.join(pad, 1), couch.virtual(1))


@contextmanager
def in_mid_game(couch, pad, restarts=True):
    """The game and the seats notice nothing of what is done meanwhile."""
    pads, virtual, game = couch.virtual_pads(), couch.virtual(1), couch.keep(system.Game(3))
    seen, seats, daemon = game.look(), couch.poll().snapshot.seats, system.daemon_pids()
    yield
    assert set(daemon) & set(system.daemon_pids()) == (set() if restarts else set(daemon))
    until_heard(pad, virtual)
    assert (system.virtual_pads(), couch.hidden(pad)) == (pads, sorted(pad.nodes))
    eventually(lambda: game.look() == seen, game.look)
    couch.until(lambda state: [s.device for s in state.seats] == [s.device for s in seats])
    assert couch.poll().snapshot.seat(1).player == seats[0].player
