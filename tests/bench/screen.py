"""How quick the controllers screen is, under Xvfb: python -m tests.bench.screen"""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from padseatd.cli.screen.drawing import theme
from padseatd.client import Button
from padseatd.testing import SimulatedDaemon
from tests.screen.television import Television

OPENINGS, PRESSES, IDLE_SECONDS = 3, 40, 5
POLL = 0.0005


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(pad, television):
    def milliseconds_until(colour, since):
        television.shows(colour, *television.first_cards_edge, period=POLL)
        return 1000 * (time.monotonic() - since)

    openings, presses, screen = [], [], None
    for _ in range(OPENINGS):
        if screen:
            screen.close()
            milliseconds_until("#000000", 0)
        began, screen = time.monotonic(), television.start()
        openings.append(milliseconds_until(theme.PANEL, began))
    television.hears(pad)
    for _ in range(PRESSES):
        for amount, colour in ((1.0, theme.seat_colour(1)), (0.0, theme.PANEL)):
            time.sleep(0.05)
            began = time.monotonic()
            pad.send_nowait(pad.events_for(Button.NORTH, amount))
            presses.append(milliseconds_until(colour, began))
    before = cpu_seconds(screen.process.pid)
    time.sleep(IDLE_SECONDS)
    idle = (cpu_seconds(screen.process.pid) - before) / IDLE_SECONDS
    return (
        f"opens in {median(openings):.0f} ms; a press shows after {median(presses):.1f} ms"
        f" (90% within {quantiles(presses, n=10)[-1]:.1f} ms); idle, {idle:.1%} of a core"
    )


if __name__ == "__main__":
    with SimulatedDaemon() as daemon:
        first, *_ = [daemon.join() for _ in range(4)]
        for height in (1080, 2160):
            with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
                television = Television(daemon, Path(folder), stack, height)
                print(f"{height}p: {measure(first, television)}")
