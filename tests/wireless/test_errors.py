"""Each refusal reaches a client under its own name."""

import pytest

from padseatd import errors
from padseatd.client import FrameClient


def test_the_wireless_errors_arrive_by_name_and_change_nothing(daemon, bluez):
    daemon.join()
    with FrameClient(daemon.address) as seats:
        client, before = seats.client, daemon.snapshot
        with pytest.raises(errors.CannotPowerOff):
            seats.submit(client.power_off(1)).result()
        with seats.submit(client.open_pairing()).result(), pytest.raises(errors.PairingBusy):
            seats.submit(client.open_pairing()).result()
        bluez.adapter = {}
        with pytest.raises(errors.BluetoothUnavailable):
            seats.submit(client.paired_pads()).result()
        assert daemon.snapshot == before
