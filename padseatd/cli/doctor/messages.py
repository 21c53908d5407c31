"""Whether `notify`'s messages can show on this user's desktop."""

import asyncio
import os
import re
from contextlib import closing
from pathlib import Path

from padseatd.cli.doctor.finding import Finding, Level
from padseatd.cli.notify.popup import OWN_NAME, ask_server
from padseatd.text import escape_controls
from padseatd.transport.connection import BusError, Connection

PATIENCE = 10.0

_OR_OFF = "or set feedback.on_screen = false"


async def check(wanted: bool) -> Finding:
    if not wanted:
        return _finding("ok", "feedback.on_screen is off, so no messages are shown")
    if (
        not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
        or "SUDO_USER" in os.environ
    ):
        message = "messages need a desktop, and this command does not run in one"
        return _finding("note", message, "to check them, run it there, without sudo")
    try:
        async with asyncio.timeout(PATIENCE):
            with closing(await Connection.open("session")) as bus:
                server, *_ = await ask_server(bus, "GetServerInformation")
                (is_running,) = await bus.ask_driver("NameHasOwner", "s", OWN_NAME)
    except (BusError, OSError):
        message = "no notification server answers, so no message can show"
        return _finding("warning", message, f"install one, such as dunst, {_OR_OFF}")
    if not is_running:
        remedy = "have your desktop start graphical-session.target, or run 'padseatctl notify'"
        return _finding(
            "warning", "padseatd-notify.service is not running, so no message shows", remedy
        )
    if server == "mako" and not _mako_is_on_top():
        remedy = "add layer=overlay to ~/.config/mako/config, and run 'makoctl reload'"
        return _finding("warning", "mako hides messages behind a full-screen game", remedy)
    if "gamescope" in os.environ.get("XDG_CURRENT_DESKTOP", "").lower():
        message = "gamescope may not show messages over a game"
        return _finding("note", message, "go by the pads' lights and rumble")
    return _finding("ok", f"messages are shown by {escape_controls(str(server))}")


def _finding(level: Level, message: str, remedy: str | None = None) -> Finding:
    return Finding("messages", level, message, remedy)


def _mako_is_on_top() -> bool:
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    paths = (Path.home() / ".mako/config", configs / "mako/config")
    texts = (path.read_text(errors="replace") for path in paths if path.is_file())
    return any(re.search(r"^\s*layer\s*=\s*overlay", text, re.MULTILINE) for text in texts)
