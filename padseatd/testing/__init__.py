"""Test a game against the real daemon, with simulated pads. It needs dbus-daemon, but no root.

def test_lobby():
    with SimulatedDaemon() as daemon, FrameClient(daemon.address) as seats:
        pad = daemon.plug("dualsense", serial="a8:c9:fb:00:00:01")
        pad.tap(Button.SOUTH)
        ...
"""

from padseatd.testing.bus import PrivateBus
from padseatd.testing.daemon import SimulatedDaemon
from padseatd.testing.pad import SimulatedPad

__all__ = ["PrivateBus", "SimulatedDaemon", "SimulatedPad"]
