"""Test a game against the real daemon, with simulated pads. It needs dbus-daemon, but no root.

Under pytest, the fixture `padseatd_daemon` is a running `SimulatedDaemon`. See docs/testing.md.
"""

from padseatd.devices.hardware.models import MODELS
from padseatd.testing.bus import PrivateBus
from padseatd.testing.daemon import SimulatedDaemon
from padseatd.testing.joy_cons import JoyConPair
from padseatd.testing.pad import SimulatedPad

__all__ = ["MODELS", "JoyConPair", "PrivateBus", "SimulatedDaemon", "SimulatedPad"]
