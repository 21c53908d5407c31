"""The records that an input stream carries. docs/dbus.md has the byte layout."""

from struct import Struct

VERSION = 1

RECORD = Struct("<HHIQQI4h2H")
"""Version, flags, seat, sequence, microseconds, buttons, four stick axes, two triggers."""

FULL_VERSION = 2

# A record of version 2 is one of version 1, and then these.
OWNER = Struct("<Q16s")
"""This piece holds the revision and the player's id."""
MOTION = Struct("<Q6f")
"""This piece holds the microseconds, the acceleration and the rotation."""
EXTRA_BUTTONS = Struct("<H")
TOUCH = Struct("<HI2fI2f4x")
"""This piece holds the click, after the extra buttons' bits, and each finger's touch, x and y."""

FULL_RECORD = Struct(f"{RECORD.format}Q16sQ6fII2fI2f4x")

PART_OPTIONS = {"motion": "motion", "touch": "touchpad"}
"""Each of these options of a version 2 stream needs this part of the pad."""
OPTIONS = (*PART_OPTIONS, "extra_buttons")

AVAILABLE = 1 << 0
GAP = 1 << 1
"""Records were dropped before this one, because the reader was slow."""

FLAGS_OFFSET = 2
