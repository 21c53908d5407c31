"""One line of SDL's mapping format, and how its numbers resolve on an evdev node."""

import re
import struct
from dataclasses import dataclass
from typing import cast

from padseatd.devices.layouts.layout import EXTRAS, Binding, Control, Half, Layout
from padseatd.devices.node import Description
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.text import escape_controls, excerpt, suggestion

MAX_LINE = 2048

SDL_NAMES = {
    "a": "south",
    "b": "east",
    "x": "west",
    "y": "north",
    "back": "select",
    "start": "start",
    "guide": "guide",
    "leftshoulder": "left_shoulder",
    "rightshoulder": "right_shoulder",
    "leftstick": "left_stick",
    "rightstick": "right_stick",
    "dpup": "dpad_up",
    "dpdown": "dpad_down",
    "dpleft": "dpad_left",
    "dpright": "dpad_right",
    "leftx": "left_x",
    "lefty": "left_y",
    "rightx": "right_x",
    "righty": "right_y",
    "lefttrigger": "left_trigger",
    "righttrigger": "right_trigger",
}
_NOT_STANDARD = re.compile(r"misc\d|paddle\d|touchpad")
_LABELS_HINT = "sdl_gamecontroller_use_button_labels"
_BY_LABEL = {"a": "b", "b": "a", "x": "y", "y": "x"}
_INPUT = re.compile(r"[+-]?a[0-9]{1,3}~?|[+-]?b[0-9]{1,3}|h[0-3]\.[1248]")
_HAT_DIRECTIONS: dict[int, tuple[int, Half]] = {1: (1, "-"), 2: (0, "+"), 4: (1, "+"), 8: (0, "-")}
_DPAD = {"dpad_up": "h0.1", "dpad_right": "h0.2", "dpad_down": "h0.4", "dpad_left": "h0.8"}
_FIRST_JOYSTICK_BUTTON, _KEY_MAX, _ABS_MAX = 288, 767, 63


class BadMapping(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Mapping:
    guid: bytes
    """The checksum of the name is zeroed in this GUID."""
    crc: int
    name: str
    fields: str
    """The fields are checked, in lower case, and name buttons by position: `a:b0,+leftx:h0.2`."""
    misspelt: tuple[str, ...] = ()
    """The fields that were passed over, though they name an input as a control's would."""


def parse(line: str) -> Mapping | None:
    """Parse a line. Return None if it is sound but says nothing about evdev nodes."""
    if len(line) > MAX_LINE:
        raise BadMapping(f"the line is longer than {MAX_LINE} characters")
    line = line.lstrip("\ufeff")  # Files that were joined together keep their byte order marks.
    guid_text, *rest = (part.strip() for part in line.split(","))
    if not line.strip() or guid_text.startswith("#"):
        return None
    if guid_text.lower() in ("xinput", "hidapi", "default"):
        return None
    if not re.fullmatch(r"[0-9a-fA-F]{32}", guid_text) or not rest:
        raise BadMapping(f"{excerpt(guid_text)} is not a GUID of 32 hex digits and a comma")
    pairs = [_split(field) for field in rest[1:] if field]
    remarks = dict(pairs)
    guid = bytes.fromhex(guid_text)
    if remarks.get("platform", "linux") != "linux" or (_has_ids(guid) and guid[14]):
        return None
    if not re.fullmatch(r"[0-9a-f]{1,4}", remarks.get("crc", "0")):
        raise BadMapping(f"{excerpt(remarks['crc'])} is not a crc of four hex digits")
    by_label = any(key == "hint" and value.startswith(_LABELS_HINT) for key, value in pairs)
    # As in SDL, a field that we do not know is passed over. Steam, for one, writes "steam:2".
    fields = [_checked(key, value, by_label) for key, value in pairs if value and _is_control(key)]
    misspelt = [key for key, value in pairs if not _is_control(key) and _INPUT.fullmatch(value)]
    if not fields:
        raise BadMapping(why_unknown(misspelt[0]) if misspelt else "it maps no control")
    crc = int(remarks.get("crc", "0"), 16) or int.from_bytes(guid[2:4], "little")
    guid = guid[:2] + bytes(2) + guid[4:]
    return Mapping(guid, crc, escape_controls(rest[0]), ",".join(fields), tuple(misspelt))


def why_unknown(output: str) -> str:
    return f"{excerpt(output)} is not a control; {suggestion(output.lstrip('+-'), SDL_NAMES)}"


def guid_of(description: Description, *, with_crc: bool = False) -> bytes:
    d = description
    head = struct.pack("<HH", d.bus, name_crc(d.name) if with_crc else 0)
    if d.vendor:
        return head + struct.pack("<6H", d.vendor, 0, d.product, 0, d.version, 0)
    return head + d.name.encode()[:11].ljust(12, b"\0")


def model_of(guid: bytes) -> bytes:
    """The GUID without its version."""
    return guid[:12] if _has_ids(guid) else guid


def name_crc(name: str) -> int:
    """Return the name's CRC-16/ARC, which SDL puts into a GUID."""
    crc = 0
    for byte in name.encode():
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc


def inputs_of(description: Description) -> dict[str, Control]:
    """Every button, axis and hat direction, under the name that SDL gives it."""
    keys = sorted(
        (code for code in description.keys if code < _KEY_MAX),
        key=lambda code: (code < _FIRST_JOYSTICK_BUTTON, code),
    )
    hats = [x for x in range(16, 24, 2) if _is_digital_hat(description, x)]
    axes = sorted(code for code in description.axes if code < _ABS_MAX and code & ~1 not in hats)
    inputs = {f"b{index}": Control(EV_KEY, code) for index, code in enumerate(keys)}
    inputs |= {f"a{index}": Control(EV_ABS, code) for index, code in enumerate(axes)}
    for index, x in enumerate(hats):
        for mask, (offset, half) in _HAT_DIRECTIONS.items():
            if x + offset in description.axes:
                inputs[f"h{index}.{mask}"] = Control(EV_ABS, x + offset, half)
    return inputs


def layout_of(mapping: Mapping, description: Description, origin: str) -> Layout | None:
    """Return the mapping's layout, or None if it needs a control that the device lacks."""
    inputs, bindings, extras = inputs_of(description), [], []
    for field in mapping.fields.split(","):
        output, _, text = field.partition(":")
        control, target = inputs.get(text.strip("+-~")), SDL_NAMES.get(output.lstrip("+-"))
        if control and "a" in text:
            control = control._replace(half=_half(text), inverted=text.endswith("~"))
        if control and target:
            half = _half(output) if target.endswith(("_x", "_y")) else ""
            if text[0] == "h" and target.endswith(("_x", "_y")):
                half = half or "+"  # Like a button, a hat at rest leaves the stick centred.
            bindings.append(Binding(control, target, half))
        elif target:
            return None
        elif control and output in EXTRAS:
            extras.append(Binding(control, output))
    bindings += _idle_hat(description, inputs, bindings + extras)
    rule = f"{origin}'s mapping for {mapping.guid.hex()}"
    return Layout(f"{origin}: {mapping.name}", tuple(bindings), tuple(extras), rule=rule)


def _idle_hat(
    description: Description, inputs: dict[str, Control], bindings: list[Binding]
) -> list[Binding]:
    """Many pads can move their d-pad between a stick and the hat, and a mapping knows one mode."""
    used = {binding.control[:2] for binding in bindings}
    hat = [Binding(inputs[name], target) for target, name in _DPAD.items() if name in inputs]
    is_idle = all(
        control[:2] not in used and description.axes[control.code][:2] in ((-1, 1), (0, 0))
        for control, *_ in hat
    )
    return hat if is_idle else []


def _split(field: str) -> tuple[str, str]:
    key, colon, value = field.lower().partition(":")
    if not colon:
        raise BadMapping(f"{excerpt(field)} is not of the form control:input")
    return key.strip(), value.strip()


def _is_control(output: str) -> bool:
    name = output[1:] if _half(output) else output
    return name in SDL_NAMES or _NOT_STANDARD.fullmatch(name) is not None


def _checked(output: str, text: str, by_label: bool) -> str:
    if not _INPUT.fullmatch(text):
        raise BadMapping(f"{excerpt(text)} is not an input such as b0, a1, -a1, a1~ or h0.4")
    text = re.sub(r"(?<=[ab])0+(?=[0-9])", "", text)
    return f"{_BY_LABEL.get(output, output) if by_label else output}:{text}"


def _half(text: str) -> Half:
    return cast(Half, text[:1]) if text[:1] in ("+", "-") else ""


def _has_ids(guid: bytes) -> bool:
    return guid[6:8] == guid[10:12] == bytes(2)


def _is_digital_hat(description: Description, x: int) -> bool:
    pair = [description.axes[code] for code in (x, x + 1) if code in description.axes]
    return bool(pair) and (
        all(axis[:2] == (-1, 1) for axis in pair) or all(axis[2:] == (0, 0, 0) for axis in pair)
    )
