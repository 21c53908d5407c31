"""Makes docs/images/monitor.png. It needs rsvg-convert and the DejaVu fonts.

python -m tests.cli.screenshot docs/images/monitor.png
"""

import asyncio
import subprocess
import sys
from html import escape

from padseatd.client import Axis, Button
from padseatd.testing import SimulatedDaemon
from tests.cli.running import seated
from tests.cli.test_monitor import viewing

COLUMNS, ROWS = 96, 30
WIDTH, HEIGHT, MARGIN = 12, 23, 16


def svg_of(strips):
    """Each character is placed by itself. Textual's own export needs a font from the web."""
    boxes, glyphs = [], []
    for row, strip in enumerate(strips):
        x, y = MARGIN, MARGIN + row * HEIGHT
        for text, style, _ in strip:
            ink, paper = ((c or style.bgcolor).triplet.hex for c in (style.color, style.bgcolor))
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            size = f'width="{len(text) * WIDTH}" height="{HEIGHT}"'
            boxes.append(f'<rect x="{x}" y="{y}" {size} fill="{paper}"/>')
            for character in text:
                look = f'fill="{ink}" font-weight="{"bold" if style.bold else "normal"}"'
                glyphs.append(f'<text x="{x}" y="{y + 18}" {look}>{escape(character)}</text>')
                x += WIDTH
    size = f'width="{COLUMNS * WIDTH + 2 * MARGIN}" height="{ROWS * HEIGHT + 2 * MARGIN}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="DejaVu Sans Mono" '
        f'font-size="20"><rect {size} rx="12" fill="#1a1b26"/>{"".join(boxes + glyphs)}</svg>'
    )


async def scene(daemon):
    async with viewing(daemon) as viewer:
        await viewer.pilot.resize_terminal(COLUMNS, ROWS)
        first = seated(daemon, "dualsense", serial="a8:c9:fb:00:00:01", battery=80)
        second = seated(daemon, "dualsense", serial="a8:c9:fb:00:00:02", battery=45)
        third, _ = seated(daemon), seated(daemon, "snes")
        third.unplug()
        daemon.plug()
        second.unplug()
        second = daemon.plug("dualsense", serial="a8:c9:fb:00:00:02", battery=45)
        first.move(Axis.LEFT_X, 0.7)
        first.move(Axis.LEFT_Y, -0.7)
        first.move(Axis.RIGHT_TRIGGER, 0.8)
        first.press(Button.SOUTH)
        second.move(Axis.RIGHT_X, -1)
        second.press(Button.LEFT_SHOULDER | Button.NORTH)
        await viewer.sees("DeviceRegained", "reclaim seat 3")
        await viewer.until(lambda: len(viewer.pressed) == 3)
        return svg_of(viewer.strips)


if __name__ == "__main__":
    with SimulatedDaemon() as simulated:
        picture = asyncio.run(scene(simulated))
    subprocess.run(["rsvg-convert", "-o", sys.argv[1]], input=picture.encode(), check=True)
