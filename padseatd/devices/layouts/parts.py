"""The relay's rules for a pad's motion sensor and touchpad."""

from evdev import ecodes as e

from padseatd.devices.node import Node, Range
from padseatd.relay.decoder import Rule
from padseatd.relay.parts import PER_DEGREE_A_SECOND, PER_G, TOUCH_HEIGHT, TOUCH_WIDTH

# Which of the kernel's x, y and z (1, 2 and 3) points right, up and toward the player.
_ORIENTATIONS = {
    "nintendo-joy-con-left": (-1, 3, 2),
    "nintendo-joy-con-right": (1, 3, -2),
    "nintendo": (-2, 3, -1),
    "playstation": (1, 2, 3),
    "sony": (1, 2, 3),
}


def has_known_sensors(pad: Node) -> bool:
    return pad.driver in _ORIENTATIONS


def motion_rules(axes: dict[int, Range], pad: Node, upright: bool) -> list[Rule]:
    """Return the rules for a motion sensor. There are none if we do not know its driver's axes."""
    side = {0x2006: "-joy-con-left", 0x2007: "-joy-con-right"}.get(pad.description.product, "")
    sideways = pad.driver == "nintendo" and not upright
    orientation = _ORIENTATIONS.get(pad.driver + side if sideways else pad.driver, ())
    rules = []
    for first, unit in ((e.ABS_X, PER_G), (e.ABS_RX, PER_DEGREE_A_SECOND)):
        for target, source in enumerate(orientation, first):
            code = first + abs(source) - 1
            if code in axes and axes[code].resolution > 0:
                gain = round((unit << 16) / axes[code].resolution) * (1 if source > 0 else -1)
                rules.append(Rule(e.EV_ABS, code, False, target, 0, gain, gain))
    return rules


def touch_rules(axes: dict[int, Range]) -> list[Rule]:
    sizes = {e.ABS_MT_POSITION_X: TOUCH_WIDTH, e.ABS_MT_POSITION_Y: TOUCH_HEIGHT}
    return [
        Rule(e.EV_ABS, code, False, place, 0, (size << 16) // (axes[code].maximum + 1), 0)
        for place, (code, size) in enumerate(sizes.items(), 1)
        if code in axes and axes[code].maximum > 0
    ]
