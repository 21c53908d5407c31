"""What `doctor` says of Bluetooth."""

import asyncio

from padseatd.cli.doctor import bluetooth


def findings(daemon, sysfs):
    found = asyncio.run(bluetooth.check(daemon.address, sysfs))
    return [(own.level, own.remedy) for own in found]


def test_bluetooth_that_is_off_is_a_fault_only_once_a_pad_is_paired(daemon, bluez, tmp_path):
    assert findings(daemon, tmp_path) == [("ok", None)]
    bluez.adapter["Powered"] = False
    assert findings(daemon, tmp_path) == [("note", "run 'bluetoothctl power on'")]
    bluez.paired("a0:ab:51:00:00:01", Trusted=False)
    radio = tmp_path / "class/rfkill/rfkill0"
    radio.mkdir(parents=True)
    for name, text in {"type": "bluetooth", "soft": "1", "hard": "0"}.items():
        (radio / name).write_text(f"{text}\n")
    assert findings(daemon, tmp_path) == [
        ("warning", "run 'rfkill unblock bluetooth'"),
        ("warning", "run 'bluetoothctl trust A0:AB:51:00:00:01'"),
    ]


def test_a_missing_adapter_is_told_from_a_missing_bluez(daemon, tmp_path):
    assert findings(daemon, tmp_path) == [("note", "for Bluetooth pads, plug one in")]
    (tmp_path / "class/bluetooth/hci0").mkdir(parents=True)
    assert "install BlueZ" in findings(daemon, tmp_path)[0][1]
