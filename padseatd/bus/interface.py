"""Declares a bus interface once, for dispatch and for introspection alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

Arguments = tuple[tuple[str, str], ...]
"""Each argument has a D-Bus type and a name."""


@dataclass(frozen=True)
class Method:
    name: str
    takes: Arguments
    returns: Arguments
    action: str | None
    """This polkit action guards the method. With None, anybody may call it."""
    handler: Callable[..., Any]

    @property
    def signature(self) -> str:
        return signature_of(self.takes)


@dataclass
class Interface:
    name: str
    properties: dict[str, str] = field(default_factory=dict)
    """This maps a key of the snapshot to its type. On the bus the key is in CamelCase."""
    methods: dict[str, Method] = field(default_factory=dict)
    signals: dict[str, Arguments] = field(default_factory=dict)

    def method(self, takes: str = "", returns: str = "", *, action: str | None) -> Callable[[F], F]:
        """Register a function under its name in CamelCase. Arguments read "u seat, s device"."""

        def register(handler: F) -> F:
            name = camel_case(handler.__name__)
            self.methods[name] = Method(name, _parse(takes), _parse(returns), action, handler)
            return handler

        return register

    def signal(self, name: str, carries: str) -> None:
        self.signals[name] = _parse(carries)

    def to_xml(self) -> list[str]:
        lines = []
        for method in self.methods.values():
            arguments = _xml(method.takes, ' direction="in"') + _xml(
                method.returns, ' direction="out"'
            )
            lines += _element("method", method.name, arguments)
        for name, carried in self.signals.items():
            lines += _element("signal", name, _xml(carried))
        for key, kind in self.properties.items():
            lines.append(f'<property name="{camel_case(key)}" type="{kind}" access="read"/>')
        return _element("interface", self.name, lines)


@cache
def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def signature_of(arguments: Arguments) -> str:
    return "".join(kind for kind, _ in arguments)


def _parse(text: str) -> Arguments:
    pairs = (argument.split() for argument in text.split(",") if argument)
    return tuple((kind, name) for kind, name in pairs)


def _xml(arguments: Arguments, direction: str = "") -> list[str]:
    return [f'<arg name="{name}" type="{kind}"{direction}/>' for kind, name in arguments]


def _element(tag: str, name: str, children: list[str]) -> list[str]:
    if not children:
        return [f'<{tag} name="{name}"/>']
    return [f'<{tag} name="{name}">', *(f"  {line}" for line in children), f"</{tag}>"]
