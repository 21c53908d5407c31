"""Text from devices, files and clients, made safe to show."""

from collections.abc import Iterable


def escape_controls(text: str) -> str:
    """Spell out whatever a terminal or a log would act on: newlines, escapes, bidi marks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def excerpt(value: object, limit: int = 60) -> str:
    """Quote a rejected value, briefly, for an error message."""
    text = str(value)
    return f"'{escape_controls(text[:limit])}{'...' if len(text) > limit else ''}'"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for a name that is not one of `choices`."""
    from difflib import get_close_matches

    names = list(choices)
    if nearest := get_close_matches(word[:60], names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"use one of: {', '.join(names[:24])}{', ...' if len(names) > 24 else ''}"
