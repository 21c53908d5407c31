"""record and replay."""

import json
import signal

from tests.cli.running import seated

SERIAL = "a8:c9:fb:00:00:09"


def test_a_recording_replays_to_the_same_events(daemon, ctl, start, tmp_path):
    path = tmp_path / "bug.jsonl"
    recorder = start("record", path)
    recorder.expect("Recording", "err")
    seated(daemon, "dualsense", serial=SERIAL).unplug()
    daemon.plug("dualsense", serial=SERIAL)
    assert recorder.finish(by=signal.SIGINT).status == 0
    assert SERIAL not in path.read_text()

    result = ctl("replay", "--check", "--json", path)
    assert (result.status, result.err) == (0, "")
    names = [json.loads(line)["event"] for line in result.out.splitlines()]
    story = [name for name in names if name in ("PlayerJoined", "DeviceLost", "DeviceRegained")]
    assert story == ["PlayerJoined", "DeviceLost", "DeviceRegained"]
    assert "same serial and description" in ctl("replay", path).out

    path.write_text(path.read_text().replace('"DeviceRegained"', '"PlayerJoined"'))
    assert (ctl("replay", path).status, ctl("replay", "--check", path).status) == (0, 1)


def test_record_writes_to_standard_output_for_a_given_time(daemon, ctl):
    result = ctl("record", "--seconds", "0.05s")
    header = json.loads(result.out.splitlines()[0])
    assert (result.status, header["type"], header["version"]) == (0, "padseatd-recording", 1)


def test_record_overwrites_nothing(daemon, ctl, tmp_path):
    (path := tmp_path / "old").write_text("precious")
    result = ctl("record", path)
    assert result.status == 1 and "choose another name" in result.err
    assert path.read_text() == "precious"


def test_replay_names_a_file_that_is_no_recording(ctl, tmp_path):
    (path := tmp_path / "notes").write_text("hello\n")
    for name, words in ((path, "line 1"), (tmp_path / "absent", "cannot be read")):
        result = ctl("replay", name)
        assert result.status == 1 and f"{name}: {words}" in result.err
