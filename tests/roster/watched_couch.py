"""A roster whose invariants are checked after every step."""

from copy import deepcopy
from dataclasses import replace

from padseatd import errors
from padseatd.roster import presence, sessions
from padseatd.roster.explain import explain
from padseatd.roster.roster import check_state
from padseatd.roster.view import view_of
from tests.roster.couch import (
    TOKEN,
    A,
    B,
    C,
    Couch,
)


def patched(snapshot, event):
    """What a client makes of a snapshot and the next event."""
    changes = dict(event.details.get("changes", {}))
    seats = {seat["seat"]: seat for seat in snapshot["seats"] + changes.pop("seats", [])}
    devices = {device["id"]: device for device in snapshot["devices"] + changes.pop("devices", [])}
    for device_id in changes.pop("removed_devices", []):
        del devices[device_id]
    new = snapshot | changes | {"revision": event.revision, "devices": list(devices.values())}
    return new | {"seats": [seats[number + 1] for number in range(new["seat_count"])]}


class WatchedCouch(Couch):
    """Holds the invariants after every command and every passage of time."""

    def __init__(self, **config):
        super().__init__(**config)
        self.mirror = deepcopy(self.snapshot)
        self.player_ids = set()

    def run(self, command, *args):
        self._advance()
        before = deepcopy(self.state) if command not in NEVER_REFUSED else None
        try:
            return super().run(command, *args)
        except errors.PadseatError as error:
            if command is sessions.activate and isinstance(error, errors.SeatsNotReady):
                before.revision += 1
                before.session = replace(before.session, phase="setup", run_id="")
            else:
                assert self.events == []
            assert self.state == before
            return None
        finally:
            self._check()

    def _advance(self):
        super()._advance()
        if self.events:
            self._check()

    def _check(self):
        events, self.events = self.events, []
        for event in events:
            step = 0 if event.name.endswith("Refused") else 1
            assert event.revision == self.mirror["revision"] + step
            assert event.details["reason"].strip()
            assert_nothing_secret_in(event)
            if event.name == "PlayerJoined":
                assert event.player not in self.player_ids
                self.player_ids.add(event.player)
            self.mirror = patched(self.mirror, deepcopy(event))
            assert_sound(self.mirror, self._silent())
        view = {"revision": self.state.revision, **view_of(self.roster.ledger)}
        assert self.mirror == self.snapshot == view
        assert check_state(self.state) == ""

    def _silent(self):
        kinds = ["keyboard"] if self.roster.ledger.keyboards_silenced else []
        return {d.id for d in self.state.devices.values() if d.captured or d.info.kind in kinds}


NEVER_REFUSED = (presence.arrive, presence.hear, explain)


def assert_nothing_secret_in(public):
    text = repr(public)
    assert not any(secret in text for secret in (TOKEN, A.serial, B.serial, C.serial))


def assert_sound(snapshot, silent):
    assert_nothing_secret_in(snapshot)
    devices = {device["id"]: device for device in snapshot["devices"]}
    sources = [(seat["device"], seat["key_set"]) for seat in snapshot["seats"] if seat["device"]]
    players = [seat["player"] for seat in snapshot["seats"] if seat["player"]]
    assert len(set(sources)) == len(sources)
    assert len(set(players)) == len(players)
    for seat in snapshot["seats"]:
        assert (seat["link"] == "empty") == (not seat["player"])
        assert (seat["link"] in ("connected", "disabled")) == (seat["device"] in devices)
        playing = seat["link"] == "connected" and not seat["dropped_out"]
        assert seat["available"] == (playing and seat["device"] not in silent)
        if seat["link"] == "connected":
            assert devices[seat["device"]]["enabled"]
    assert snapshot["lead"] == 0 or snapshot["seats"][snapshot["lead"] - 1]["player"]
