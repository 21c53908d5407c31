"""Puts pydantic's complaint about a file into one line."""

from typing import Literal

from pydantic import ValidationError

from padseatd.text import escape_controls


def describe(error: ValidationError, whole: Literal["recording", "saved state"]) -> str:
    """What is wrong, without quoting the file, which holds serials."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))[:100] or f"this is not a {whole}"
    return escape_controls(f"{place}: {fault['msg'][:200]}")
