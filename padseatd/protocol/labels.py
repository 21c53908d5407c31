"""What is printed on the buttons of each type of pad."""

from functools import cache

_POSITIONS = [
    *("south", "east", "west", "north", "left_shoulder", "right_shoulder"),
    *("select", "start", "guide"),
]
_PRINTED = {
    "xbox360": "A B X Y LB RB Back Start Guide",
    "xboxone": "A B X Y LB RB View Menu Xbox",
    "dualshock3": "Cross Circle Square Triangle L1 R1 Select Start PS",
    "dualshock4": "Cross Circle Square Triangle L1 R1 Share Options PS",
    "dualsense": "Cross Circle Square Triangle L1 R1 Create Options PS",
    "switch-pro": "B A Y X L R Minus Plus Home",
    "joy-con-pair": "B A Y X L R Minus Plus Home",
    # A single Joy-Con's buttons are named as they lie when it is held sideways.
    "joy-con-left": "Down Right Left Up SL SR Capture Minus",
    "joy-con-right": "A X B Y SL SR Home Plus",
}
_UNPRINTED = {
    "south": "the bottom button",
    "east": "the right button",
    "west": "the left button",
    "north": "the top button",
    "select": "Select",
    "start": "Start",
    "guide": "Guide",
}


@cache  # Every change of the roster asks for these.
def labels_of(pad_type: str) -> dict[str, str]:
    """Return what is printed on each button, by its name in the config, or nothing if unknown."""
    return dict(zip(_POSITIONS, _PRINTED.get(pad_type, "").split(), strict=False))


def printed(buttons: list[str], pad_type: str) -> str:
    """Buttons that are pressed together, in words for a sentence: "Options and d-pad up"."""
    labels = _UNPRINTED | labels_of(pad_type)
    words = [labels.get(name, name.replace("dpad", "d-pad").replace("_", " ")) for name in buttons]
    if pad_type == "keyboard":
        return f"the key{'s' * (len(words) > 1)} for {' and '.join(words)}"
    return " and ".join(words)
