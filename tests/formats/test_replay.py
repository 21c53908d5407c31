import io
import json
import tracemalloc

import pytest

from padseatd.formats import recording
from padseatd.formats.replay import Replay, replay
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
    assert (result.events[-1][1].name, result.agrees) == ("DeviceRegained", True)


def swaps(count, recorded_as="SeatsSwapped"):
    time = json.loads(HEADER)["time"]
    call = {"type": "call", "time": time, "name": "swap", "arguments": {"first": 1, "second": 2}}
    lines = [
        line
        for number in range(count)
        for line in (
            call,
            {"type": "event", "time": time, "name": recorded_as, "seat": 2 - number % 2},
        )
    ]
    return io.BytesIO(HEADER + b"".join(json.dumps(line).encode() + b"\n" for line in lines))


@pytest.mark.slow
@pytest.mark.parametrize("recorded_as", ["SeatsSwapped", "SeatChanged"])
def test_a_longer_recording_takes_no_more_memory(recorded_as):
    def peak(count):
        run = Replay(swaps(count, recorded_as))
        tracemalloc.start()
        try:
            assert sum(1 for _ in run) == count
            assert bool(run.comparison.count) == (recorded_as != "SeatsSwapped")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # The validators are built on first use.
    assert peak(3000) < peak(1500) + 100_000


def test_each_difference_is_named_with_its_place():
    changed = SAMPLE.replace(b"PlayerJoined", b"JoinRefused").replace(b"SeatChanged", b"Other")
    list(run := Replay(io.BytesIO(changed)))
    first, second = run.comparison.differences
    line = next(n for n, text in enumerate(changed.splitlines(), 1) if b"JoinRefused" in text)
    assert first.startswith(f"line {line}, at ")
    assert first.endswith("s: recorded JoinRefused in seat 2; replayed PlayerJoined in seat 2")
    assert second.endswith("recorded Other in seat 1; replayed SeatChanged in seat 1")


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
