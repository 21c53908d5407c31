"""What a `[[pad]]` entry of the config makes of a layout."""

from dataclasses import dataclass, field, replace

from padseatd.devices.layouts.layout import SPARES, Binding, Control, Half, Layout
from padseatd.protocol.input_event import EV_KEY

_BY_NINTENDO_LETTERS = {"south": "east", "east": "south", "west": "north", "north": "west"}
_OPPOSITE: dict[Half, Half] = {"+": "-", "-": "+"}

Moves = dict[str | Control, tuple[str, Half] | None]
"""What a button acts as, if anything. It goes by its name on the pad or by its kernel code."""


@dataclass(frozen=True)
class Tuning:
    dead_zones: dict[str, int] = field(default_factory=dict)
    """The left and the right stick each have their own dead zone."""
    inverted: tuple[str, ...] = ()
    nintendo_letters: bool = False
    moves: Moves = field(default_factory=dict)
    spares: bool = True

    def apply(self, layout: Layout, keys: frozenset[int], join_buttons: int) -> Layout:
        """Buttons stay where they are if moving them would leave no way to join."""
        moved = replace(layout, bindings=self._moved(layout, keys))
        if moved.buttons & join_buttons or not layout.buttons & join_buttons:
            layout = replace(moved, rule=f"{layout.rule}; tuned by [[pad]]")
        else:
            layout = replace(layout, rule=f"{layout.rule}; [[pad]] would leave it no Join button")
        kept = (b for b in layout.bindings if self.spares or b.target not in SPARES)
        return replace(layout, bindings=tuple(map(self._adjusted, kept)))

    def _moved(self, layout: Layout, keys: frozenset[int]) -> tuple[Binding, ...]:
        letters = _BY_NINTENDO_LETTERS if self.nintendo_letters else {}
        moves: Moves = {**{name: (to, "") for name, to in letters.items()}, **self.moves}
        moves |= {
            extra.control: moves[extra.target] for extra in layout.extras if extra.target in moves
        }
        bindings = [
            Binding(control, *to)
            for control, to in moves.items()
            if isinstance(control, Control)
            and (control.type != EV_KEY or control.code in keys)
            and to
        ]
        plain = [binding for binding in layout.bindings if not binding.together]
        for control, target, half, *_ in plain:
            if control not in moves and (to := moves.get(target, (target, half))):
                bindings.append(Binding(control, *to))
        # A spare for two opposite directions ends if either, or the spare, has got another use.
        changed = {b.control for b in plain if b not in bindings}
        ended = {b.target for b in layout.bindings if b.control in changed or b.target in moves}
        ended |= {binding.target for binding in bindings}
        return (*bindings, *(b for b in layout.bindings if b.together and b.target not in ended))

    def _adjusted(self, binding: Binding) -> Binding:
        control, target, half, *_ = binding
        side, _, axis = target.partition("_")
        if axis not in ("x", "y"):
            return binding
        if target in self.inverted and half:
            half = _OPPOSITE[half]
        elif target in self.inverted:
            control = control._replace(inverted=not control.inverted)
        return Binding(control, target, half, self.dead_zones.get(side, 0))
