"""Seeded mutations of valid files."""

import copy
import json
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

DATA = Path(__file__).parent / "data"

_EDGES = [-1, 0, 1, 2, 9, 101, 2**16, 2**31 - 1, 2**32, 2**63 - 1, 2**64, -(2**63), 0.5, 1e308]
_TEXTS = ["", "\0", "a\0b", "\ud800", "\x1b[2J\n", "d1", "d2", "left", "keyboard", "running"]
_REMOVED = object()
values = st.sampled_from([*_EDGES, *_TEXTS, None, True, [], {}, [""], float("nan"), _REMOVED])


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def places_in(value, path=()):
    """Every place in a JSON value, but only the first few of a long list."""
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value[:5]):
            yield (*path, key)
            yield from places_in(entry, (*path, key))


def with_value(document, path, value):
    document = parent = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    if value is _REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return document


def changed_json(document):
    places = st.sampled_from(list(places_in(document)))
    return st.builds(lambda *change: json.dumps(with_value(document, *change)), places, values)


@st.composite
def changed_bytes(draw, data):
    """A few stretches are cut, or replaced by noise, punctuation or another part of the file."""
    for _ in range(draw(st.integers(1, 3))):
        at, other = draw(st.integers(0, len(data))), draw(st.integers(0, len(data)))
        marks = st.sampled_from([bytes([mark]) for mark in b'09-+~.,:="[]{}\n'])
        patch = draw(st.binary(max_size=3) | marks | st.just(data[other : other + 24]))
        data = data[:at] + patch + data[at + draw(st.integers(0, 8)) :]
    return data
