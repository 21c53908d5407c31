"""When the helper stops trusting the daemon, and when it trusts it again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from padseatd.system.fail_safe import GRACE, PROOF, FailSafe
from padseatd.system.lease import FROZEN_FOR_AT_MOST, HEARTBEAT, NEXT_BEAT_WITHIN
from tests.formats.fuzzing import seeded

WATCHDOG = 10


class Life:
    """Daemons that come and go, by a clock of the test's."""

    def __init__(self, path):
        path.unlink(missing_ok=True)
        self.path, self.fail_safe, self.now = path, FailSafe(path), 1000.0

    @property
    def trusted(self):
        return self.now < self.fail_safe.deadline

    def serve(self, beats):
        self.fail_safe.beat(self.now, NEXT_BEAT_WITHIN)
        for _ in range(beats):
            self.now += HEARTBEAT
            self.fail_safe.beat(self.now, NEXT_BEAT_WITHIN)

    def fail(self, hang, away):
        self.now += WATCHDOG if hang else 0
        self.fail_safe.lease_ended(self.now)
        self.now += away


@pytest.fixture
def life(tmp_path):
    return Life(tmp_path / "deadline")


@seeded(200)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(1, 20), st.booleans())))
def test_in_any_rhythm_short_runs_are_trusted_only_until_the_absences_add_up(tmp_path, runs):
    life, absent = Life(tmp_path / "deadline"), 0
    for beats, hang, away, helper_restarts in runs:
        life.serve(beats)
        life.fail(hang, away)
        if helper_restarts:
            life.fail_safe = FailSafe(life.path)
        absent += away + WATCHDOG * hang
        if absent >= GRACE:
            assert not life.trusted
        elif absent < GRACE - HEARTBEAT:
            assert life.trusted


def test_rare_failures_never_add_up(life):
    for _ in range(20):
        life.serve(round(PROOF / HEARTBEAT))
        life.fail(hang=True, away=5)
        assert life.trusted


def test_trust_returns_only_with_unbroken_service(life):
    life.serve(0)
    life.fail(hang=False, away=GRACE)
    life.serve(round(PROOF / HEARTBEAT) - 1)
    assert not life.trusted
    life.serve(1)
    assert life.trusted


def test_late_beats_earn_nothing(life):
    for _ in range(4):
        life.serve(0)
        life.now += WATCHDOG - 1
    assert not life.trusted


@pytest.mark.parametrize(("frozen", "trusted"), [(40, True), (FROZEN_FOR_AT_MOST + 1, False)])
def test_an_announced_freeze_is_no_absence_but_has_an_end(life, frozen, trusted):
    life.serve(0)
    life.fail_safe.beat(life.now, FROZEN_FOR_AT_MOST)
    life.now += frozen
    assert life.trusted == trusted
    life.serve(1)
    assert life.trusted == trusted
