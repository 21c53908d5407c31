"""Runs the lines of standard input as they come, and stops at the first that fails."""

from padseatd import errors
from padseatd.cli.simulate.couch import Couch

MAX_LINE_BYTES = 64 << 10


class Script:
    def __init__(self, couch: Couch) -> None:
        self._couch = couch
        self._unfinished = b""
        self._number = 0

    def take(self, data: bytes) -> None:
        """Empty data is the end of the script, whose last line needs no newline."""
        *lines, self._unfinished = (self._unfinished + (data or b"\n")).split(b"\n")
        for line in lines:
            self._number += 1
            try:
                self._couch.run(line.decode("utf-8-sig"))
            except (ValueError, errors.PadseatError) as error:
                raise errors.Failed(f"line {self._number}: {error}") from None
            if self._couch.has_quit:
                return
        if len(self._unfinished) > MAX_LINE_BYTES:
            raise errors.Failed(f"line {self._number + 1}: a line may have {MAX_LINE_BYTES} bytes")
