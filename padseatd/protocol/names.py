"""The names and types that the daemon and its clients share."""

NAME = "org.padseatd.Seats1"
ROOT = "/org/padseatd/Seats1"
MANAGER = f"{NAME}.Manager"
SEAT = f"{NAME}.Seat"
DEVICE = f"{NAME}.Device"
SESSION = f"{NAME}.Session"
SIMULATOR = f"{NAME}.Simulator"
ERROR_PREFIX = f"{NAME}.Error."

MAX_SEATS = 8
PAD_KINDS = ("xbox", "dualsense", "classic")
DEFAULT_PAD_KIND = "xbox"
SCREEN_NAME = "Controllers"
"""The name under which the controllers screen intercepts input."""

EVENT_SIGNATURE = "tusa{sv}"
GUIDE_PRESSED = "GuidePressed"
BUTTONS_CHANGED = "ButtonsChanged"
INPUT_SIGNALS = (GUIDE_PRESSED, BUTTONS_CHANGED)
"""These have the form of events, but are input, and so go to the interceptor alone."""

PLAIN_TYPES = {bool: "b", int: "u", float: "d", str: "s", dict: "a{sv}", list: "as"}
TYPES = {
    "revision": "t",
    "battery": "i",
    "expire_after": "d",
    "labels": "a{ss}",
    "seats": "aa{sv}",
    "devices": "aa{sv}",
    "advice": "aa{sv}",
    "swaps": "aa{sv}",
    "candidates": "au",
    "swapped": "au",
    "keys": "au",
    "relative": "au",
    "properties": "au",
    "effects": "au",
    "playing": "a(qqqq)",
    "played": "a(qqqq)",
    "axes": "a(uiiiii)",
    "state": "a(qqi)",
    "events": "a(qqi)",
}
"""The type of a dictionary's entry, where its Python value does not tell."""


def seat_path(seat: int) -> str:
    return f"{ROOT}/seat/{seat}"


def device_path(device: str) -> str:
    return f"{ROOT}/device/{device}"


def session_path(session: str) -> str:
    return f"{ROOT}/session/{session}"
