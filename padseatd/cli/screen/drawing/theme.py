"""The screen's colours and its smallest type."""

import colorsys
from functools import cache

from padseatd.protocol.colours import colour_of

BACKGROUND = "#0e1220"
PANEL = "#1c2236"
RAISED = "#2c3550"
OUTLINE = "#39425f"
INK = "#f4f6fb"
SOFT_INK = "#b4bcd4"
FAINT_INK = "#7e88a6"
ACCENT = "#4cc2ff"
GOOD = "#6fe3a1"
WARNING = "#ffcb5c"
DANGER = "#ff7b72"

SMALL = 28
"""Type of this size can be read from three metres on a television of 50 inches."""


@cache
def seat_colour(seat: int) -> str:
    """The hue of the pad's light, made pale enough to stand out from the dark background."""
    light = [level / 255 for level in bytes.fromhex(colour_of(seat)[1:])]
    hue, _, saturation = colorsys.rgb_to_hls(*light)
    # The eye takes blue for much darker than yellow, so blue is made paler.
    brightness = colorsys.rgb_to_yiq(*light)[0]
    levels = colorsys.hls_to_rgb(hue, 0.76 - 0.18 * brightness * saturation, saturation * 0.8)
    return "#" + bytes(round(level * 255) for level in levels).hex()
