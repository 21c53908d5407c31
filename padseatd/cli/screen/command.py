"""Opens the window, and keeps it showing what the jobs put on the stage."""

import asyncio
import faulthandler
import fcntl
import os
import signal
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from padseatd import errors
from padseatd.cli.screen.controllers import OPENING_TIMEOUT, TIMEOUT, Controllers
from padseatd.client import Client

KEY_PERIOD = 1 / 60
"""SDL has no descriptor to wait on, so the keyboard is polled. Pads are not."""
FRAME_GAP = 1 / 240
"""A moving stick reports more often than any television can show."""

_SDL_HINTS = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    # Desktops match the window to our desktop entry, and its icon, by these variables.
    "SDL_VIDEO_X11_WMCLASS": "org.padseatd.Controllers",
    "SDL_VIDEO_WAYLAND_WMCLASS": "org.padseatd.Controllers",
}


def screen(arguments: Namespace) -> int:
    if find_spec("pygame") is None:
        raise errors.Failed(
            "the screen needs pygame; install your distribution's package of it, "
            "or padseatd with the extra 'screen'"
        )
    with _only_one():
        try:
            asyncio.run(_serve(arguments.bus))
        finally:
            faulthandler.cancel_dump_traceback_later()
    return 0


@contextmanager
def _only_one() -> Iterator[None]:
    """Let only one screen run. Without a runtime folder, the daemon refuses a second the input."""
    folder = os.environ.get("XDG_RUNTIME_DIR")
    if not folder or not os.access(folder, os.W_OK):
        yield
        return
    with Path(folder, "padseatd-screen.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise errors.Failed("the controllers screen is open already") from None
        yield


async def _serve(bus: str | None) -> None:
    async with Client(bus) as client:
        controllers = Controllers(client)
        # The input is taken first, so that the game rests at once and a refusal shows no window.
        await controllers.open()
        _end_if_stuck_for(OPENING_TIMEOUT)
        os.environ.update(_SDL_HINTS)
        from padseatd.cli.screen.drawing.window import Window

        with closing(Window()) as window:
            work = asyncio.create_task(controllers.run())
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, work.cancel)
            changed, renewed_at = controllers.stage.needs_drawing, 0.0
            while not (work.done() or window.is_closed):
                await asyncio.sleep(FRAME_GAP)
                with suppress(TimeoutError):
                    async with asyncio.timeout(KEY_PERIOD):
                        await changed.wait()
                for key in window.take_keys():
                    controllers.press_key(key)
                if changed.is_set() or window.needs_drawing:
                    await asyncio.sleep(0)  # The job answers a press before it is drawn.
                    changed.clear()
                    window.draw(controllers.stage.page, controllers.pads.states)
                if time.monotonic() - renewed_at > 1:
                    renewed_at = time.monotonic()
                    _end_if_stuck_for(2 * TIMEOUT)
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work


def _end_if_stuck_for(seconds: float) -> None:
    """The daemon gives a hung screen's input back, but only our end takes its window away."""
    faulthandler.dump_traceback_later(seconds, exit=True)
