"""What a game imports. It loads none of the daemon's device libraries.

`Client` is for asyncio programs, and `FrameClient` for a frame loop that must never block.
"""

from padseatd import errors
from padseatd.client.aio import Client
from padseatd.client.frames import Frame, FrameClient, PadFrame
from padseatd.client.session import Session, SessionOptions
from padseatd.client.state import (
    Advice,
    Device,
    Event,
    Explanation,
    Gestures,
    Interception,
    PadKind,
    Seat,
    SessionState,
    Snapshot,
)
from padseatd.client.stream import Finger, InputStream, Motion, PadState, StreamOptions
from padseatd.protocol.pad import Axis, Button, ExtraButton
from padseatd.protocol.wireless import PAIRING_BUTTONS, PairedPad, PairingProgress

__all__ = [
    "PAIRING_BUTTONS",
    "Advice",
    "Axis",
    "Button",
    "Client",
    "Device",
    "Event",
    "Explanation",
    "ExtraButton",
    "Finger",
    "Frame",
    "FrameClient",
    "Gestures",
    "InputStream",
    "Interception",
    "Motion",
    "PadFrame",
    "PadKind",
    "PadState",
    "PairedPad",
    "PairingProgress",
    "Seat",
    "Session",
    "SessionOptions",
    "SessionState",
    "Snapshot",
    "StreamOptions",
    "errors",
]
