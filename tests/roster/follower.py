"""Reads advice as a person would, and follows it."""

import re
from copy import deepcopy
from dataclasses import replace

from padseatd.cli.notify.words import Occasion, Present, message
from padseatd.client import Event, Explanation, Snapshot
from padseatd.client.state import from_bus
from padseatd.protocol.labels import labels_of
from padseatd.protocol.pad import Button
from padseatd.roster import presence, seating
from padseatd.roster.model import Source
from tests.roster.couch import (
    LEFT,
    RIGHT,
    Couch,
    pad,
)

GRIP = (replace(LEFT, port="usb-2", bus=3), replace(RIGHT, port="usb-2", bus=3))


def follow_way_back(couch, seat):
    """Do what the sentence says, as the person whose pad was lost."""
    hint, loss = seat["return_hint"], couch.roster.ledger.player_at(seat["seat"]).loss
    couch.run(presence.silence_keyboards, False)
    labels = seat["labels"]
    if "without a seat" in hint or seat["returns_by"] == "assign":
        spare = couch.roster.ledger.add_device(pad(model="Spare", key="spare"))
        source, labels = spare.id, {}
    elif hint.startswith("Switch both"):
        here = [device.info.serial for device in couch.state.devices.values()]
        halves = GRIP if loss.info.port else (LEFT, RIGHT)
        for half in (half for half in halves if half.serial not in here):
            couch.plug(half)
        source = couch.roster.ledger.whole_of(list(couch.state.devices.values())[-1]).id
    elif hint.startswith(("Switch", "Plug", "Connect")):
        source = str(Source(couch.plug(loss.info), loss.key_set))
    else:
        source = next(
            str(Source(device.id, loss.key_set))
            for device in couch.state.devices.values()
            if device.id in couch.listed and device.info.serial == loss.info.serial
            if couch.roster.ledger.trusted_serial(loss.info)
            or (
                device.info.description == loss.info.description
                and device.arrival > loss.last_arrival
                and str(Source(device.id, loss.key_set)) not in couch.seats.values()
            )
        )
    gesture = re.search(r"(press|hold) (.+?)(?: for ([\d.]+) s)?(?: on a pad.*)?$", hint, re.I)
    if seat["returns_by"] == "assign":
        couch.run(seating.assign, seat["seat"], source)
    elif gesture:
        assert seat["returns_by"] == gesture[1].lower()
        names = PRINTED | {label: name for name, label in labels.items()}
        buttons = [names.get(b, b.replace("d-pad ", "dpad_")) for b in gesture[2].split(" and ")]
        couch.hold(source, chord_of({"buttons": buttons}), float(gesture[3] or 0))
    else:
        assert seat["returns_by"] == "wake"


def promises_on_screen(couch, entries):
    """Each pad's messages for an arrival and for a join, read back as a person would."""
    snapshot = Snapshot().patched(0, couch.snapshot)
    present = Present(snapshot, [from_bus(Explanation, entry) for entry in entries])
    for device in snapshot.devices:
        player = snapshot.seat(device.seat).player if device.seat else None
        name = "PlayerJoined" if player else "DevicesChanged"
        text = message(
            Occasion(Event(0, name, device.seat, player, {"device": device.id}), Snapshot()),
            present,
        )
        ways = re.findall(r"(Press|Hold) ([^.]+) to be player (\d)", text)
        for chord in re.findall(r"hold (.+) and the d-pad", text):
            directions = re.findall(r"(\w+) for (\d)", text)
            ways += [("Hold", f"{chord} and d-pad {to}", seat) for to, seat in directions]
        names = PRINTED | {label: name for name, label in labels_of(device.pad_type).items()}
        for verb, chord, seat in ways:
            buttons = [names.get(b, b.replace("d-pad ", "dpad_")) for b in chord.split(" and ")]
            hold = snapshot.gestures.take_over_hold if verb == "Hold" else 0
            advice = {"seat": int(seat), "buttons": buttons, "hold": hold}
            yield device.id, {"advice": [advice], "remedies": [text]}


PRINTED = {"the bottom button": "south", "the right button": "east"}


def chord_of(advice):
    return sum(Button[name.upper()] for name in advice["buttons"])


def fork(couch):
    trial = Couch()
    trial.roster.ledger, trial.now = deepcopy(couch.roster.ledger), couch.now
    trial.roster.ledger.new_id, trial.buttons = lambda: "trial", dict(couch.buttons)
    return trial


def pads_addressed(couch, entry):
    """The pads that a waiting seat's advice speaks to."""
    anybody = "any pad" in entry["remedies"][-1]
    return [
        device["id"]
        for device in couch.snapshot["devices"]
        if device["eligible"]
        and device["kind"] == "gamepad"
        and device["sources"] == [device["id"]]
        if anybody or not device["seat"]
    ]
