"""The record that an input stream carries. docs/dbus.md has the byte layout."""

from struct import Struct

VERSION = 1

RECORD = Struct("<HHIQQI4h2H")
"""Version, flags, seat, sequence, microseconds, buttons, four stick axes, two triggers."""

AVAILABLE = 1 << 0
GAP = 1 << 1
"""Records were dropped before this one, because the reader was slow."""

FLAGS_OFFSET = 2
