"""Real devices, and what each should be. Every kind and wiring here is model-labelled.

A wiring lists the kernel code behind each standard control, in the order of `FACE`, `STICKS`,
`TRIGGERS` and `DPAD`. `k` marks a key among axes, `~` an inverted axis, and `.` an absent control.
"""

from dataclasses import dataclass, replace

from padseatd.devices.layouts.mappings import Mappings
from padseatd.devices.node import Description, Node, Range
from padseatd.devices.recognition.classify import Classifier
from padseatd.protocol.pad import Button

BYTE, WORD, SIGNED, HAT = Range(0, 255), Range(0, 65535), Range(-32768, 32767), Range(-1, 1)
FACE = ("south", "east", "west", "north", "select", "start")
STICKS = ("left_x", "left_y", "right_x", "right_y")
TRIGGERS = ("left_trigger", "right_trigger")
DPAD = ("dpad_up", "dpad_down", "dpad_left", "dpad_right")


def codes(text):
    spans = [[int(number) for number in word.split("-")] for word in text.split()]
    return frozenset(code for span in spans for code in range(span[0], span[-1] + 1))


def device(name, ids="3:1234:5678:1", keys="", axes="", driver="", ranges=(), **sets):
    """Axes are bytes, or hats from 16 to 19, unless `ranges` says otherwise."""
    spans = {code: HAT if 16 <= code < 20 else BYTE for code in sorted(codes(axes))}
    spans |= {code: span for text, span in dict(ranges).items() for code in codes(text)}
    numbers = (int(number, 16) for number in ids.split(":"))
    sets = {name: codes(text) for name, text in sets.items()}
    description = Description(name, *numbers, codes(keys), tuple(spans.items()), **sets)
    return Node("input1", "/dev/input/event1", description, driver=driver)


def changed(node, **facts):
    return replace(node, description=replace(node.description, **facts))


def mappings_of(*files):
    mappings = Mappings("user")
    for text in files:
        mappings.add_text(text, "mine.txt")
    return mappings


def classifier_with(*files, join=Button.SOUTH | Button.START, **lists):
    return Classifier(mappings_of(*files), join, **lists)


def judge(node, *files, **config):
    return classifier_with(*files, **config).judge(node)


@dataclass(frozen=True)
class Pad:
    node: Node
    layout: str
    face: str
    sticks: str
    triggers: str
    dpad: str = "-17 +17 -16 +16"
    kind: str = "gamepad"
    needs_driver: bool = False


XBOX_KEYS, SONY_KEYS = "304-305 307-308 310-311 314-318", "304-305 307-308 310-318"
TYPING = "1-83 86-88 96-100 102-111 119 125-127"
EIGHT_AXES, HID_AXES, ANDROID_AXES = "0-5 16-17", "0-2 5 16-17", "0-2 5 9-10 16-17"
XBOX_FACE, KERNEL_FACE = "304 305 307 308 314 315", "304 305 308 307 314 315"
NUMBERED_FACE, DPAD_KEYS = "305 306 304 307 312 313", "k544 k545 k546 k547"
_BLUETOOTH_XBOX = {"0-2 5": WORD, "9-10": Range(0, 1023)}
_SYMMETRIC = Range(-32767, 32767, 250, 500)


def _xpad(name, ids, keys="", driver="xpad", **more):
    node = device(name, ids, f"{XBOX_KEYS} {keys}", EIGHT_AXES, driver, {"0-1 3-4": SIGNED})
    return Pad(node, "xpad", XBOX_FACE, "0 1 3 4", "2 5", **more)


def _receiver(keys):
    pad = _xpad("Xbox 360 Wireless Receiver", "3:45e:2a1:100", keys)
    return replace(pad, layout="xpad-receiver")


def _android(name, ids, keys, driver, ranges, layout="xbox-bluetooth", face=XBOX_FACE):
    node = device(name, ids, keys, ANDROID_AXES, driver, ranges)
    return Pad(node, layout, face, "0 1 2 5", "10 9")


def _numbered(name, ids, keys="304-317", **more):
    node = device(name, ids, keys, HID_AXES, "hid-generic")
    return Pad(node, "numbered-hid", NUMBERED_FACE, "0 1 2 5", "k310 k311", **more)


def _8bitdo(ids, layout, triggers="k312 k313", face="305 304 308 307 314 315"):
    node = device("8BitDo pad", ids, "304-318", ANDROID_AXES, "hid-generic")
    return Pad(node, layout, face, "0 1 2 5", triggers)


def _gamecube(product, layout, sticks, triggers):
    node = device("GameCube Controller Adapter", f"3:79:{product}:110", "288-303", EIGHT_AXES)
    return Pad(node, layout, "289 288 290 291 . 297", sticks, triggers, "k300 k302 k303 k301")


def _nintendo(name, ids, keys, axes, hat=""):
    return device(name, ids, keys, hat, "nintendo", {axes: _SYMMETRIC})


# fmt: off
PADS = {
    "xbox 360": _xpad("Microsoft X-Box 360 pad", "3:45e:28e:114"),
    "xbox series": _xpad("Microsoft Xbox Series S|X Controller", "3:45e:b12:50f", "167"),
    "360 receiver": _receiver("704-707"),
    "360 receiver, Linux 6.17": _receiver("544-547"),
    "xpadneo": _xpad("Xbox Wireless Controller", "5:45e:28e:1130", "740-743", "xpadneo"),
    "xone": _xpad("Microsoft Xbox Controller", "6:45e:b12:509", "167", "xone-gip-gamepad"),
    "xpad arcade stick": _xpad("Hori Real Arcade Pro VX-SA", "3:24c6:5501:533", kind="joystick"),
    "remote player": replace(_xpad("Remote pad", "3:1234:5678:1", driver=""), layout="xpad-copy"),
    "xpad stick with digital triggers": Pad(
        device("Hori Fighting Edge", "3:24c6:5503:100", SONY_KEYS, "16-17", "xpad",
               {"0-1 3-4": SIGNED}),
        "xpad", XBOX_FACE, "0 1 3 4", "k312 k313", kind="joystick", needs_driver=True),
    "xpad with dpad_to_buttons": Pad(
        device("Generic X-Box pad", "3:1234:5678:100", f"{XBOX_KEYS} 704-707", "", "xpad"),
        "xpad", XBOX_FACE, ". . . .", ". .", "k706 k707 k704 k705", needs_driver=True),
    "first xbox": Pad(
        device("Microsoft Xbox Controller S", "3:45e:288:100", "304-309 314-315 317-318",
               EIGHT_AXES, "xpad", {"0-1 3-4": SIGNED}),
        "xpad-original", XBOX_FACE, "0 1 3 4", "2 5", needs_driver=True),
    "xbox series, Bluetooth": _android(
        "Xbox Wireless Controller", "5:45e:b13:515", "167 304-318", "microsoft", _BLUETOOTH_XBOX),
    "xbox one s, old firmware": _android(
        "Xbox Wireless Controller", "5:45e:2fd:903", "158 172 304-318", "microsoft",
        _BLUETOOTH_XBOX, face="304 305 307 308 158 315"),
    "elite 2, with a keyboard": _android(
        "Xbox Elite Wireless Controller", "5:45e:b05:903", f"{TYPING} 158 172 183 240 304-318",
        "hid-generic", _BLUETOOTH_XBOX),
    "stadia": _android(
        "Google LLC Stadia Controller rev. A", "3:18d1:9400:111",
        f"114-115 164 {XBOX_KEYS} 704-707", "hid-generic", {"0-2 5": Range(1, 255)},
        "SDL: Google Stadia Controller"),
    "dualsense": Pad(
        device("DualSense Wireless Controller", "5:54c:ce6:8100", SONY_KEYS, EIGHT_AXES,
               "playstation"),
        "kernel", KERNEL_FACE, "0 1 3 4", "2 5"),
    "dualsense, hid-generic": Pad(
        device("Sony Interactive Entertainment Wireless Controller", "3:54c:ce6:111", "304-318",
               EIGHT_AXES, "hid-generic"),
        "SDL: PS5 Controller", NUMBERED_FACE, "0 1 2 5", "3 4"),
    "dualshock 3": Pad(
        device("Sony PLAYSTATION(R)3 Controller", "3:54c:268:8111", f"{SONY_KEYS} 544-547", "0-5",
               "sony"),
        "kernel", KERNEL_FACE, "0 1 3 4", "2 5", DPAD_KEYS),
    "switch pro": Pad(
        _nintendo("Pro Controller", "5:57e:2009:8001", "304-305 307-318", "0-1 3-4", "16-17"),
        "kernel", KERNEL_FACE, "0 1 3 4", "k312 k313"),
    "switch pro, hid-generic": Pad(
        device("Pro Controller", "5:57e:2009:1", "304-319", "16-17", "hid-generic",
               {"0-1 3-4": WORD}),
        "switch-pro-generic", "304 305 306 307 312 313", "0 1 3 4", "k310 k311"),
    "left joy-con": Pad(
        _nintendo("Joy-Con (L)", "5:57e:2006:8001", "309-314 317 544-547", "0-1"),
        "nintendo-joy-con-left", "546 545 544 547 309 314", "1 0~ . .", ". .", ". . . ."),
    "right joy-con": Pad(
        _nintendo("Joy-Con (R)", "5:57e:2007:8001", "304-305 307-308 310-313 315-316 318", "3-4"),
        "nintendo-joy-con-right", "305 307 304 308 316 315", "4~ 3 . .", ". .", ". . . ."),
    "left joy-con in the charging grip": Pad(
        _nintendo("Nintendo Switch Left Joy-Con (Grip)", "3:57e:200e:8111",
                  "309-310 312 314 317 544-547", "0-1"),
        "nintendo-joy-con-left", "546 545 544 547 309 314", "1 0~ . .", ". .", ". . . .",
        needs_driver=True),
    "dragonrise": Pad(
        device("DragonRise Inc.   Generic   USB  Joystick  ", "3:79:6:110", "288-299",
               "0-3 5 16-17", "dragonrise"),
        "dragonrise", "290 289 291 288 296 297", "0 1 3 5", "k294 k295"),
    "usb snes pad": Pad(
        device("USB Gamepad ", "3:79:11:110", "288-297", "0-1", "dragonrise"),
        "SDL: Retrolink SNES Controller", "290 289 291 288 296 297", ". . . .", ". .",
        "-1 +1 -0 +0"),
    "dual action": Pad(
        device("Logitech Dual Action", "3:46d:c216:110", "288-299", HID_AXES, "hid-generic"),
        "SDL: Logitech Dual Action", "289 290 288 291 296 297", "0 1 2 5", "k294 k295"),
    "licensed switch pad": replace(
        _numbered("PDP CO.,LTD. Faceoff Wired Pro Controller", "3:e6f:180:111"),
        layout="community: Faceoff Pro Nintendo Switch Controller"),
    "licensed switch pad without ids": Pad(
        device("Lic2 Pro Controller", "5:0:0:0", "304-319", "16-17", "hid-generic",
               {"0-1 3-4": WORD}),
        "switch-pro-generic", "304 305 306 307 312 313", "0 1 3 4", "k310 k311"),
    "8bitdo sn30 pro": _8bitdo("5:2dc8:6101:100", "community: 8BitDo SN30 Pro"),
    "8bitdo pro 3, known on a cable": _8bitdo("5:2dc8:6009:100", "community: 8BitDo Pro 3", "10 9"),
    "8bitdo pro 2, in no list": _8bitdo("5:2dc8:6103:100", "8bitdo-nintendo-letters"),
    "8bitdo ultimate 2c": _8bitdo(
        "5:2dc8:301b:1", "SDL: 8BitDo Ultimate 2C Wireless", "10 9", XBOX_FACE),
    "8bitdo m30": Pad(
        device("8BitDo M30 gamepad", "5:2dc8:651:100", "304-318", ANDROID_AXES),
        "community: 8BitDo M30", "304 305 307 308 . 315", "0 1 . .", "k313 k311"),
    "8bitdo micro, d-pad on the hat": Pad(
        device("8BitDo Micro gamepad", "5:2dc8:9020:100", "304-318", ANDROID_AXES),
        "community: 8BitDo Micro", "305 304 308 307 314 315", "0 1 2 5", "k312 k313"),
    "gamecube adapter": _gamecube("1844", "gamecube-adapter", "0 1 5 2", "3 4"),
    "gamecube adapter, four ports": _gamecube(
        "1846", "community: Nintendo GameCube Adapter", "0 1 5~ 2~", "k292 k293"),
    "n64 pad for the switch": Pad(
        _nintendo("N64 Controller", "5:57e:2019:8001", "304-316", "0-1", "16-17"),
        "nintendo-64", "304 305 . . . 315", "0 1 . .", "k312 k313", needs_driver=True),
    "wii u pro": Pad(
        device("Nintendo Wii Remote Pro Controller", "5:57e:330:1", f"{SONY_KEYS} 544-547", "",
               "wiimote", {"0-1 3-4": Range(-1024, 1024, 4, 100)}),
        "kernel", KERNEL_FACE, "0 1 3 4", "k312 k313", DPAD_KEYS),
    "retroid pocket": Pad(
        device("Retroid Pocket Gamepad", "3:2020:3001:1", f"278 {XBOX_KEYS} 544-547",
               ranges={"0-5": Range(-1408, 1408), "20-21": Range(0, 1552)}),
        "retroid", KERNEL_FACE, "0 1 3 4", "20 21", DPAD_KEYS),
    "unknown licensed pad": _numbered("Acme Pad", "3:1234:5678:1"),
    "unknown arcade stick": _numbered("Acme Fight Box", "3:1234:5678:1", "304-316",
                                      kind="joystick"),
    "unknown pad with a Z stick": Pad(
        device("Acme Pad", keys=SONY_KEYS, axes=HID_AXES),
        "kernel-z-stick", KERNEL_FACE, "0 1 2 5", "k312 k313"),
    "unknown pad by the convention": Pad(
        device("Acme Pad", keys=f"{SONY_KEYS} 544-547", axes="0-5"),
        "kernel", KERNEL_FACE, "0 1 3 4", "2 5", DPAD_KEYS),
}

STEAM_CONTROLLER = Pad(
    device("Wireless Steam Controller", "3:28de:1142:111", f"289-290 {SONY_KEYS} 336-337 544-547",
           "20-21", "hid-steam", {"0-1 3-4 16-17": _SYMMETRIC}),
    "steam", XBOX_FACE, "0 1 3 4", "21 20", DPAD_KEYS)

# Each with its kind. None is even opened.
LEFT_ALONE = {
    "steam controller": (STEAM_CONTROLLER.node, "gamepad"),
    "steam's mirror": (_xpad("Microsoft X-Box 360 pad 0", "3:28de:11ff:1").node, "gamepad"),
    "wheel, by name": (_xpad("Ferrari 458 Racing Wheel", "3:24c6:5b00:1").node, "joystick"),
    "wheel, by id": (_numbered("Thrustmaster T150RS", "3:44f:b677:111").node, "joystick"),
    "wheel, by springs": (
        device("Acme DD8", keys="304-316", axes=HID_AXES, effects="80-85"), "joystick"),
    "wheel, by its centring": (
        device("Acme GT", keys="304-316", axes=HID_AXES, effects="82 96-97"), "joystick"),
    "flight stick, by its throttle": (
        device("Logitech Extreme 3D", "3:46d:c215:110", "288-299", "0-1 5-6 16-17"), "joystick"),
    "flight stick, by name": (
        device("Thrustmaster T.Flight Hotas X", keys="288-299", axes=HID_AXES), "joystick"),
    "guitar": (_numbered("Guitar Hero for PS3", "3:12ba:100:110", "304-316").node, "joystick"),
    "drums": (_xpad("Harmonix Rock Band Drumkit", "3:1bad:3:1").node, "joystick"),
    **{name: (_xpad(name, f"3:{ids}:1").node, "joystick") for name, ids in {
        "CRKD LP Blueberry Burst Pro Edition (Xbox)": "351:1000", "Generic X-Box pad": "351:2000",
        "CRKD SG": "3651:1000", "Ardwiino Controller": "1209:2882",
        "Saitek Aviator Stick AV8R02": "738:cb29"}.items()},
    **{f"analogue keyboard {ids}": (_xpad("Generic X-Box pad", f"3:{ids}:1").node, "gamepad")
       for ids in ("31e3:1100", "3eb:ff01", "3eb:ff02", "16d0:1103", "16d0:13ea")},
    "dance mat": (
        device("Honey Bee Xbox360 dancepad", "3:12ab:4:100", f"{XBOX_KEYS} 704-707", "", "xpad"),
        "gamepad"),
    "handheld with its volume keys": (
        _xpad("TRIMUI Player1", "3:45e:28e:114", "59-60 114-115", driver="").node, "gamepad"),
    "handheld with its power key": (
        device("gpio-keys", "19:1:1:100", f"116 {SONY_KEYS} 544-547", "", "gpio-keys"), "gamepad"),
    "wii remote": (
        device("Nintendo Wii Remote", "5:57e:306:600",
               "103 105-106 108 257-258 304-305 316 407 412", driver="wiimote"), "gamepad"),
    "wii classic controller": (
        device("Nintendo Wii Remote Classic Controller", "5:57e:330:600",
               "103 105-106 108 304-305 307-308 310-313 316 407 412", "18-23", "wiimote"),
        "gamepad"),
    "balance board": (
        device("Nintendo Wii Remote Balance Board", "5:57e:306:600", "304", "16-19", "wiimote"),
        "other"),
    "pedals": (device("VRS DirectForce Pro Pedals", axes="0-2"), "joystick"),
    "motion node": (device("Pro Controller (IMU)", axes="0-5", properties="6"), "motion"),
    "laptop accelerometer": (device("ST LIS3LV02DL", "19:0:0:0", axes="0-2"), "motion"),
    "wii accelerometer": (device("Wii Remote Accelerometer", "5:57e:306:0", axes="3-5"), "motion"),
    "touchpad": (device("Touchpad", keys="272 325 330 333", axes="0-1 47 53-54 57"), "touchpad"),
    "touchscreen": (
        device("ELAN Touchscreen", keys="325 330", axes="0-1 53-54", properties="1"), "other"),
    "touchscreen with a joystick's button": (
        device("eGalax Touch", keys="288 330", axes="0-1"), "other"),
    "pen": (device("Wacom Intuos S Pen", keys="320 330-332", axes="0-1 24-25"), "other"),
    "tablet with twelve buttons": (
        device("HUION Huion H1161 Pad", keys="256-265 304-305 331", axes="0-1 8 40"), "other"),
    "tablet with eighteen buttons": (
        device("Wacom Cintiq 22HD Pad", keys="256-265 294-295 304-309 331", axes="0-1"), "other"),
    "tablet's strip": (device("Huion Tablet Touch Strip", axes="0-1 3"), "other"),
    "keyboard": (device("AT Translated Set 2 keyboard", keys=TYPING), "keyboard"),
    "keyboard that declares every code": (device("keyd virtual", keys="1-767"), "keyboard"),
    "keyboard with a touchpad": (
        device("Logitech K400", keys=f"{TYPING} 272-287", axes="32", relative="0-1"), "keyboard"),
    "keyboard with phantom sticks": (
        device("A4TECH USB Device", keys=f"{TYPING} 288-319", axes="0-8 16-17 40-63"), "other"),
    "keyboard's gamepad interface": (
        _numbered("Acme Analog Keyboard", "3:1234:5678:1").node, "other"),
    "keyboard's system controls": (
        device("R75 System Control", keys="116 314-315", axes="16-17 40"), "other"),
    "security key": (device("Yubico YubiKey", "3:1050:407:110", TYPING), "other"),
    "mouse": (device("Optical Mouse", keys="272-274", relative="0-1 8"), "mouse"),
    "mouse with twenty buttons": (device("G600", keys="272-291", relative="0-1 8"), "mouse"),
    "mouse with phantom sticks": (
        device("Tyon", keys="272-303", axes="0-2 40", relative="0-1 8"), "mouse"),
    "LED controller": (device("ASRock LED Controller", keys="314-315", axes="0-8 16-17"), "other"),
    "power button": (device("Power Button", keys="116"), "other"),
}
# fmt: on
