"""Holds udev's work on new nodes after the distribution's rules, and before ours."""

import shutil
from pathlib import Path

import pyudev

from tests.guest.rig import system
from tests.waiting import eventually

FOLDER = Path("/run/slow-udev")
RULE = Path("/run/udev/rules.d/71-zz-slow.rules")
SCRIPT = f"""touch {FOLDER}/$1
while [ -e {FOLDER} ] && [ ! -e {FOLDER}/pass-$2 ]; do sleep 0.2; done"""


class SlowUdev:
    def __init__(self):
        FOLDER.mkdir()
        (FOLDER / "hold").write_text(SCRIPT)
        RULE.parent.mkdir(exist_ok=True)
        hold = f"/bin/sh {FOLDER}/hold $kernel-$env{{SEQNUM}} $env{{SEQNUM}}"
        RULE.write_text(f'ACTION=="add", KERNEL=="event*|js*|hidraw*", PROGRAM=="{hold}"\n')
        system.run("udevadm control --reload")
        self._monitor = pyudev.Monitor.from_netlink(pyudev.Context())
        self._monitor.start()

    def hold(self, nodes):
        """Wait until udev is at work on each node, and return those events' numbers."""
        marks = (eventually(lambda n=n: list(FOLDER.glob(f"{Path(n).name}-*"))) for n in nodes)
        return {int(mark.name.partition("-")[2]) for (mark,) in marks}

    def finish(self, events):
        """Let these events through, and wait until udev has done with them."""
        waiting = set(events)
        for number in waiting:
            next(FOLDER.glob(f"*-{number}")).rename(FOLDER / f"pass-{number}")
        while waiting:
            device = self._monitor.poll(timeout=60)
            assert device is not None, f"udev never finished {waiting}"
            waiting.discard(device.sequence_number)

    def destroy(self):
        RULE.unlink()
        shutil.rmtree(FOLDER)
        system.run("udevadm control --reload; udevadm settle")
