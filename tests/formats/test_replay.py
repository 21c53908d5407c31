import io
import json

import pytest

from padseatd.formats import recording
from padseatd.formats.replay import replay
from tests.formats.fuzzing import DATA

SAMPLE = (DATA / "recording-1.jsonl").read_bytes()
HEADER, *REST = SAMPLE.splitlines(keepends=True)


def play(data):
    return replay(io.BytesIO(data))


def test_a_version_1_recording_still_replays():
    """Never regenerate the file: it stands for those that users have sent."""
    result = play(SAMPLE)
    assert result.agrees
    assert [(event.name, event.seat) for _, event in result.events if event.seat] == [
        ("PlayerJoined", 2),
        ("DeviceLost", 1),
        ("DeviceRegained", 1),
        ("DeviceLost", 2),
        ("DeviceRegained", 2),
        ("SeatChanged", 1),
    ]
    seats = [(seat["device_name"], seat["selection"]) for seat in result.snapshot["seats"][:2]]
    assert seats == [("DualSense Wireless Controller", "knight"), ("Microsoft X-Box 360 pad", "")]


def test_a_mark_line_ends_and_blank_lines_change_nothing():
    assert play(b"\xef\xbb\xbf" + SAMPLE.replace(b"\n", b"\r\n\r\n")) == play(SAMPLE)


def test_a_last_line_that_was_cut_off_is_passed_over():
    assert play(SAMPLE + REST[0][:40]) == play(SAMPLE)


def test_other_events_than_the_recorded_ones_do_not_agree():
    assert not play(SAMPLE.replace(b"PlayerJoined", b"JoinRefused")).agrees


def test_a_hold_that_was_written_down_late_still_ends_before_its_event():
    lines = [json.loads(line) for line in SAMPLE.splitlines()]
    held = max(n for n, line in enumerate(lines) if line.get("events") == [[1, 315, 1]])
    lines[held]["time"] = [clock - 1.95 for clock in lines[held + 1]["time"]]
    result = play(b"".join(json.dumps(line).encode() + b"\n" for line in lines[: held + 2]))
    assert (result.recorded[-1], result.agrees) == (("DeviceRegained", 2), True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"seats = 4\n", "line 1: this is not a recording"),
        (b"".join(REST), "line 1: the header is missing"),
        (HEADER + REST[0][:40] + b"\n" + REST[1], "line 2: "),
        (HEADER + HEADER, "line 2: a second header"),
        (SAMPLE.replace(b'"name":"depart"', b'"name":"explode"'), "'explode' is not a command"),
        (SAMPLE.replace(b'"version":1,', b'"version":2,', 1), "line 1: .*upgrade padseatd"),
        (b'{"type":"padseatd-recording","version":2}\n', "line 1: .*upgrade padseatd"),
        (
            HEADER + b" " * recording.MAX_LINE_BYTES + b"\n",
            "line 2 is longer than the limit of 1048576",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_recording_is_refused_clearly(data, message):
    with pytest.raises(recording.BadRecording, match=message):
        play(data)


def test_reading_stops_at_the_size_limit():
    class Endless:
        read = 0

        def readline(self, limit):
            self.read += recording.MAX_LINE_BYTES
            return b" " * (recording.MAX_LINE_BYTES - 1) + b"\n"

    with pytest.raises(recording.BadRecording, match="larger than the limit of 268435456 bytes"):
        replay(source := Endless())
    assert source.read == recording.MAX_FILE_BYTES + recording.MAX_LINE_BYTES
