"""Games see: Xbox or PlayStation pads."""

from padseatd.cli.screen.menu import Menu, Option
from padseatd.cli.screen.page import Presser, Tile
from padseatd.cli.screen.stage import Stage

TITLE = "Games see"

_NAMES = {"xbox": "Xbox pads", "dualsense": "PlayStation pads", "classic": "numbered pads"}
_OFFERS = {
    "xbox": ("xbox", "These work in nearly every game."),
    "dualsense": (
        "playstation",
        "These give PlayStation symbols and a touchpad, in games that can.",
    ),
}
_FIXED = {
    "config": "This is set in /etc/padseatd/config.toml, and can only be changed there.",
    "program": "A game that was started with 'padseatctl run' has chosen, until it ends.",
}


def summary(stage: Stage) -> str:
    kind = stage.pad_kind.kind
    return f"Games see {_NAMES.get(kind, kind) if kind else 'the pads themselves'}"


def tile(stage: Stage) -> Tile:
    obstacle = _FIXED.get(stage.pad_kind.fixed_by or "", "")
    if lock := stage.overview.lock:
        obstacle = f"{lock}, so its pads cannot be replaced until it unlocks them."
    return Tile(TITLE, "television", "Choose whether games see Xbox or PlayStation pads.", obstacle)


async def run(stage: Stage, starter: Presser | None) -> None:
    def options() -> list[Option[str]]:
        return [
            Option(kind, Tile(_NAMES[kind], icon, text, current=kind == stage.pad_kind.kind))
            for kind, (icon, text) in _OFFERS.items()
        ]

    warning = "A game that is running may need a restart"
    menu = Menu(stage, TITLE, options, stage.pad_kind.kind, subtitle=lambda: warning)
    kind = await menu.choose()
    if kind and kind != stage.pad_kind.kind:
        await stage.wait_for(stage.client.set_pad_kind(kind), f"Changing to {_NAMES[kind]}…")
        stage.pad_kind = await stage.client.pad_kind()
        stage.tell(f"{summary(stage)}.")
