"""The records that an input stream carries. docs/dbus.md has the byte layout."""

from struct import Struct

VERSION = 1

RECORD = Struct("<HHIQQI4h2H")
"""Version, flags, seat, sequence, microseconds, buttons, four stick axes, two triggers."""

FULL_VERSION = 2

# A record of version 2 is one of version 1, and then these.
OWNER = Struct("<Q16s")
"""Revision and player."""
MOTION = Struct("<Q6f")
"""Microseconds, acceleration and rotation."""
EXTRA_BUTTONS = Struct("<H")
TOUCH = Struct("<HI2fI2f4x")
"""The click, which goes on from the extra buttons' bits. Then each finger's touch, x and y."""

FULL_RECORD = Struct(f"{RECORD.format}Q16sQ6fII2fI2f4x")

PART_OPTIONS = {"motion": "motion", "touch": "touchpad"}
"""The options of a stream of version 2 that need a part of the pad, and that part."""
OPTIONS = (*PART_OPTIONS, "extra_buttons")

AVAILABLE = 1 << 0
GAP = 1 << 1
"""Records were dropped before this one, because the reader was slow."""

FLAGS_OFFSET = 2
