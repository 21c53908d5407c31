"""Commands as processes, and what they leave behind."""

import json
import signal
import subprocess
import sys
import threading
from typing import NamedTuple

from padseatd.client import Button
from tests.waiting import DEADLINE, eventually


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out)


def seated(daemon, *model, **options):
    pad = daemon.plug(*model, **options)
    pad.tap(Button.SOUTH)
    return pad


class Running:
    def __init__(self, *arguments, module="padseatd.cli", **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        # A test run in the background has SIGINT ignored, and its children would inherit that.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.process = subprocess.Popen(command, text=True, **pipes | options)
        signal.signal(signal.SIGINT, earlier)
        self.out, self.err, self._seen = [], [], {}
        self._readers = [
            threading.Thread(target=lines.extend, args=[stream], daemon=True)
            for stream, lines in ((self.process.stdout, self.out), (self.process.stderr, self.err))
            if stream
        ]
        for reader in self._readers:
            reader.start()

    def expect(self, text, stream="out"):
        """Return the next line that holds the text."""
        lines, first = getattr(self, stream), self._seen.get(stream, 0)
        found = eventually(
            lambda: [n for n, line in enumerate(lines[first:], first) if text in line],
            lambda: f"{text!r} in {self.out + self.err}",
            deadline=DEADLINE / 2,
        )
        self._seen[stream] = found[0] + 1
        return lines[found[0]]

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def finish(self, by=None):
        if by:
            self.process.send_signal(by)
        self.process.wait(DEADLINE)
        for reader in self._readers:
            reader.join()
        return Result(self.process.returncode, "".join(self.out), "".join(self.err))

    def close(self):
        with self.process:
            self.finish(by=signal.SIGTERM)
