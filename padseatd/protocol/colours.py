"""The colours of the seats, as a pad's light shows them."""

from functools import cache

Colour = tuple[int, int, int]

SEAT_LIGHTS: list[Colour] = [
    (16, 16, 16),
    (0, 0, 128),
    (128, 0, 0),
    (0, 128, 0),
    (96, 0, 64),
    (128, 48, 0),
    (0, 96, 96),
    (96, 96, 0),
    (96, 96, 96),
]
"""The first colour is for a pad that waits, and then come seats 1 to 8.

They are dim, to spare batteries.
"""


@cache
def colour_of(seat: int) -> str:
    """Return the seat's colour at full brightness, for a screen."""
    light = SEAT_LIGHTS[seat]
    return "#" + bytes(level * 255 // max(light) for level in light).hex()
