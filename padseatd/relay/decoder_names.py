"""The relay has a decoder for each key set of a device, and under these names for other uses.

No player can own one of these, and the roster never hears of them.
"""

ESCAPE = "escape"
"""A grabbed keyboard's escape chord. Each key of the chord is one of this decoder's buttons."""
UPRIGHT = "upright"
"""A Joy-Con's share of a pair."""
RAIL = "rail"
"""The buttons that pair a Joy-Con, or make it play by itself."""
LINKS = "links"
"""All the links of one pad together."""

NO_KEY_SETS = (ESCAPE, UPRIGHT, RAIL, LINKS)
