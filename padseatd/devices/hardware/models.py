"""Descriptions of a few real devices, for simulation."""

from padseatd.devices.node import Description, Node, Range

_HAT = ((16, Range(-1, 1)), (17, Range(-1, 1)))
_RUMBLE = frozenset([80, 81, 88, 89, 90, 96])
_XBOX_STICK, _BYTE = Range(-32768, 32767, 16, 128), Range(0, 255)
_SWITCH_STICK = Range(-32767, 32767, 250, 500)
_USB, _BLUETOOTH = 3, 5


def _model(driver: str, description: Description) -> Node:
    return Node(key="", path="", description=description, driver=driver)


def _playstation(name: str, bus: int, product: int) -> Node:
    return _model(
        "playstation",
        Description(
            name,
            *(bus, 0x054C, product, 0x8111 if bus == _USB else 0x8100),
            keys=frozenset([304, 305, 307, 308, *range(310, 319)]),
            ranges=(*((code, _BYTE) for code in range(6)), *_HAT),
            effects=_RUMBLE,
        ),
    )


def _switch(name: str, product: int, keys: list[int], sticks: list[int], hat: bool = False) -> Node:
    return _model(
        "nintendo",
        Description(
            name,
            *(_BLUETOOTH, 0x057E, product, 0x8001),
            keys=frozenset(keys),
            ranges=(*((code, _SWITCH_STICK) for code in sticks), *(_HAT if hat else ())),
            effects=_RUMBLE,
        ),
    )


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
    "dualsense": _playstation("DualSense Wireless Controller", _BLUETOOTH, 0x0CE6),
    "dualsense-usb": _playstation(
        "Sony Interactive Entertainment DualSense Wireless Controller", _USB, 0x0CE6
    ),
    "dualshock4": _playstation("Wireless Controller", _BLUETOOTH, 0x09CC),
    "switch-pro": _switch(
        "Pro Controller", 0x2009, [304, 305, *range(307, 319)], [0, 1, 3, 4], hat=True
    ),
    "joy-con-left": _switch(
        "Joy-Con (L)", 0x2006, [*range(309, 315), 317, *range(544, 548)], [0, 1]
    ),
    "joy-con-right": _switch(
        "Joy-Con (R)", 0x2007, [304, 305, 307, 308, *range(310, 314), 315, 316, 318], [3, 4]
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
