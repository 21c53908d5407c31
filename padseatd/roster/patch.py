"""The patch from one view of the roster to the next, which every transition carries."""

from typing import Any

View = dict[str, Any]


def changes_between(old: View, new: View) -> View:
    """The lists hold their changed entries. All else appears whole, if it changed."""
    changes = {
        key: new[key] for key in new if key not in ("seats", "devices") and new[key] != old[key]
    }
    old_devices = {device["id"]: device for device in old["devices"]}
    lists = {
        "seats": [seat for seat in new["seats"] if seat not in old["seats"]],
        "devices": [d for d in new["devices"] if old_devices.pop(d["id"], None) != d],
        "removed_devices": list(old_devices),
    }
    return changes | {key: entries for key, entries in lists.items() if entries}
