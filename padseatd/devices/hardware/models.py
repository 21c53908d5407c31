"""Descriptions of a few real devices, for simulation."""

from padseatd.devices.node import Description, Node, Range

_HAT = ((16, Range(-1, 1)), (17, Range(-1, 1)))
_RUMBLE = frozenset([80, 81, 88, 89, 90, 96])
_XBOX_STICK, _BYTE = Range(-32768, 32767, 16, 128), Range(0, 255)


def _model(driver: str, description: Description) -> Node:
    return Node(key="", path="", description=description, driver=driver)


MODELS = {
    "xbox360": _model(
        "xpad",
        Description(
            "Microsoft X-Box 360 pad",
            *(3, 0x045E, 0x028E, 0x0114),
            keys=frozenset([304, 305, 307, 308, 310, 311, *range(314, 319)]),
            ranges=(*((c, _BYTE if c in (2, 5) else _XBOX_STICK) for c in range(6)), *_HAT),
            effects=_RUMBLE,
        ),
    ),
    "dualsense": _model(
        "playstation",
        Description(
            "DualSense Wireless Controller",
            *(5, 0x054C, 0x0CE6, 0x8100),
            keys=frozenset([304, 305, 307, 308, *range(310, 319)]),
            ranges=(*((code, _BYTE) for code in range(6)), *_HAT),
            effects=_RUMBLE,
        ),
    ),
    "snes": _model(
        "dragonrise",
        Description(
            "USB Gamepad ",
            *(3, 0x0079, 0x0011, 0x0110),
            keys=frozenset(range(288, 298)),
            ranges=((0, Range(0, 255, 0, 15)), (1, Range(0, 255, 0, 15))),
        ),
    ),
    "keyboard": _model(
        "atkbd",
        Description(
            "AT Translated Set 2 keyboard", *(17, 1, 1, 0xAB54), keys=frozenset(range(1, 128))
        ),
    ),
    "mouse": _model(
        "hid-generic",
        Description(
            "Logitech USB Optical Mouse",
            *(3, 0x046D, 0xC05A, 0x0111),
            keys=frozenset([272, 273, 274]),
            relative=frozenset([0, 1, 8]),
        ),
    ),
}
