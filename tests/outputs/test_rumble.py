"""A seat's rumble, from the virtual pad's queue to the motors."""

import os
import socket
import struct

import pytest

from padseatd.devices.hardware.backend import Rumble
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.targets.xbox_hid import XboxHid

STRONG = Rumble(0x8000, 0x4000, 0)


class Motor:
    def __init__(self):
        self.playing = {}

    def play(self, name, rumble, count):
        if count:
            self.playing[name] = rumble
        else:
            self.erase(name)

    def update(self, name, rumble):
        if name in self.playing:
            self.playing[name] = rumble

    def erase(self, name):
        self.playing.pop(name, None)

    @property
    def felt(self):
        return sorted(rumble[:2] for rumble in self.playing.values())


def seated(player="p1"):
    saves, motor = [], Motor()
    rumble = SeatRumble(1, saves.append)
    rumble.follow(player, [motor], None)
    return rumble, motor, saves


def test_an_effect_follows_its_player_to_a_new_pad_and_ends_for_another_player():
    rumble, old, _ = seated()
    rumble.upload(0, STRONG)
    rumble.play(0, 1)
    rumble.follow("p1", [new := Motor()], None)
    assert (old.felt, new.felt) == ([], [STRONG[:2]])
    rumble.follow("p2", [new], None)
    assert new.felt == []
    rumble.play(0, 1)
    assert new.felt == [STRONG[:2]], "the game's effect is still uploaded"


def test_the_gain_and_the_end_of_a_virtual_pad_leave_a_clients_rumble_alone():
    rumble, motor, _ = seated()
    rumble.set_motors(0x8000, 0x4000)
    rumble.play_for(":1.5", Rumble(0xFFFF, 0, 60_000))
    rumble.set_gain(0x8000)
    assert motor.felt == [(0x4000, 0x2000), (0xFFFF, 0)]
    rumble.forget_games()
    assert motor.felt == [(0xFFFF, 0)]


@pytest.mark.parametrize("stopped", [False, True])
def test_a_restart_resumes_what_was_playing_and_an_end_is_saved_at_once(stopped):
    rumble, _, saves = seated()
    rumble.set_motors(*STRONG[:2])
    if stopped:
        rumble.set_motors(0, 0)
    assert any(saves) == stopped
    successor = SeatRumble(1, saves.append)
    successor.restore(rumble.saved())
    successor.follow("p1", [motor := Motor()], None)
    assert motor.felt == ([] if stopped else [STRONG[:2]])


@pytest.mark.parametrize(("switches", "felt"), [(29, [(0xFFFF, 0)]), (30, []), (60, [])])
async def test_rumble_does_not_stick_when_the_kernels_queue_has_overflowed(switches, felt):
    """The kernel keeps the oldest 31 events. Here the last of those turns the motor on."""
    rumble, motor, _ = seated()
    kernel, ours = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with kernel, ours:
        kernel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        ours.setblocking(False)
        for number in range(min(switches, 31)):
            report = bytes([3, 0, 0, 0, 0 if number % 2 else 100, 0])
            kernel.send(struct.pack("<I4096sH", 6, report, len(report)))
        pad = XboxHid(os.open).adopt(1, ours.fileno())
        pad.rumble = rumble
        pad._read()
    assert motor.felt == felt
