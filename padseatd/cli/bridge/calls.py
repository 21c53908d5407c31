"""Reads a line as a call of one of the client's methods. Their signatures are the protocol."""

import inspect
import json
from collections.abc import Awaitable, Callable, Iterable
from types import UnionType
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from padseatd import errors
from padseatd.text import excerpt, suggestion

MAX_LINE_BYTES = 64 << 10

Method = Callable[..., Awaitable[Any]]

_KEYS = ("id", "call", "args")
_WORDS = {int: "a whole number", float: "a number", str: "a string", bool: "true or false"}


class BadLine(Exception):
    """The line is not a call."""


class UnknownCall(Exception):
    """No call has that name."""


def parse(line: bytes) -> dict[str, Any]:
    """As far as the id, so that any later error can carry it."""
    if len(line) > MAX_LINE_BYTES:
        raise BadLine(f"a line may have {MAX_LINE_BYTES} bytes")
    try:
        request = json.loads(line.decode("utf-8-sig"))
        if isinstance(request, dict):
            json.dumps(request, allow_nan=False)  # The id goes back, and must be JSON then.
            return request
    except (ValueError, RecursionError) as error:
        raise BadLine(f"the line is not JSON in UTF-8: {error}") from None
    raise BadLine('a line must be an object, such as {"call": "swap", "args": [1, 2]}')


def name_of(request: dict[str, Any], known: Iterable[str]) -> str:
    for key in request.keys() - _KEYS:
        raise BadLine(f"unknown key {excerpt(key)}; {suggestion(key, _KEYS)}")
    if not isinstance(name := request.get("call"), str):
        raise BadLine("'call' must be the name of a call")
    if name not in known:
        raise UnknownCall(f"there is no call {excerpt(name)}; {suggestion(name, known)}")
    return name


def invoke(method: Method, arguments: Any) -> Awaitable[Any]:
    """`arguments` is a list, or an object that has them by name."""
    if not isinstance(arguments, list | dict):
        raise BadLine("'args' must be a list or an object")
    listed, named = (arguments, {}) if isinstance(arguments, list) else ([], arguments)
    try:
        bound = inspect.signature(method).bind(*listed, **named)
    except TypeError as error:
        raise errors.InvalidArgument(str(error)) from None
    values, types = dict(bound.arguments), get_type_hints(method)
    if get_origin(types.get("options")) is Unpack:
        options = get_type_hints(get_args(types.pop("options"))[0])
        for key in values.get("options", {}).keys() - options.keys():
            raise errors.InvalidArgument(
                f"unknown option {excerpt(key)}; {suggestion(key, options)}"
            )
        values |= values.pop("options", {})
        types |= options
    for key, value in values.items():
        _check(key, value, types[key])
    return method(*listed, **named)


def _check(key: str, value: Any, kind: Any) -> None:
    if isinstance(kind, UnionType):
        if value is not None:
            _check(key, value, get_args(kind)[0])
    elif get_origin(kind) is Iterable:
        if not isinstance(value, list):
            raise errors.InvalidArgument(f"'{key}' must be a list")
        for item in value:
            _check(key, item, get_args(kind)[0])
    elif type(value) is not kind and (kind, type(value)) != (float, int):
        raise errors.InvalidArgument(f"'{key}' takes {_WORDS[kind]}")
