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
    """Check only that the line is an object, so that any further error can carry its id."""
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
    types = get_type_hints(method)
    for key, value in bound.arguments.items():
        bound.arguments[key] = _converted(key, value, types[key])
    return method(*bound.args, **bound.kwargs)


def _converted(key: str, value: Any, kind: Any) -> Any:
    """Return a value from JSON as the type that the method takes, or raise InvalidArgument."""
    if get_origin(kind) is Unpack:
        options = get_type_hints(get_args(kind)[0])
        for name in value.keys() - options.keys():
            remedy = suggestion(name, options)
            raise errors.InvalidArgument(f"unknown option {excerpt(name)}; {remedy}")
        return {name: _converted(name, own, options[name]) for name, own in value.items()}
    if isinstance(kind, UnionType):
        return None if value is None else _converted(key, value, get_args(kind)[0])
    if get_origin(kind) is Iterable:
        if not isinstance(value, list):
            raise errors.InvalidArgument(f"'{key}' must be a list")
        return [_converted(key, item, get_args(kind)[0]) for item in value]
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)  # Many engines have no other numbers than floats.
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise errors.InvalidArgument(f"'{key}' takes {_WORDS[kind]}")
