"""Commands that tell the roster what the hardware did."""

from collections import defaultdict

from padseatd.roster import events, matching, seating
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import UNKNOWN_BATTERY, Device, DeviceInfo, Loss

WAKE_WINDOW = 15.0
"""Buses take a while after waking to notice what went during sleep."""

MAX_SHARED_SERIALS = 256
BATTERY_HYSTERESIS = 10


def arrive(ledger: Ledger, info: DeviceInfo) -> str:
    """Add a device, give it the seat that it has proof of, and return its id."""
    state = ledger.state
    state.arrivals += 1
    device = Device(f"d{state.arrivals}", info, state.arrivals, ledger.now.awake)
    state.devices[device.id] = device
    revision = state.revision
    for source in device.sources:
        seating.carry_out(ledger, source, matching.on_arrival(ledger, source), pressed=False)
    if state.revision == revision:
        _changed(ledger, device, "appeared")
    return device.id


def depart(ledger: Ledger, device_id: str) -> None:
    device = ledger.require_device(device_id)
    owners = ledger.owners_of(device)
    _forget_holds(ledger, device)
    for player in owners:
        assert player.source
        lost_at = _loss_time(ledger, device)
        player.loss = Loss(device.info, player.source.key_set, ledger.state.arrivals, lost_at)
        player.source = None
    del ledger.state.devices[device_id]
    name = device.info.name
    for player in owners:
        ledger.emit(events.DeviceLost(device_id, name), player, f"{name} went away")
    if not owners:
        _changed(ledger, device, "went away")


def redescribe(ledger: Ledger, device_id: str, info: DeviceInfo) -> None:
    """Take new facts about a device. Players leave the sources that it no longer offers."""
    device = ledger.require_device(device_id)
    if info == device.info:
        return
    if info.key_sets != device.info.key_sets:
        _forget_holds(ledger, device)
    for player in ledger.owners_of(device):
        if player.source and player.source.key_set not in info.key_sets:
            seating.remove(ledger, player, "closed", f"{info.name} was closed")
    device.info = info
    if ledger.has_unpublished_changes:
        _changed(ledger, device, "changed")


def set_enabled(ledger: Ledger, device_id: str, enabled: bool) -> None:
    device = ledger.require_device(device_id)
    if device.enabled != enabled:
        device.enabled = enabled
        _forget_holds(ledger, device)
        _changed(ledger, device, "was enabled" if enabled else "was disabled")


def set_grabbed_elsewhere(ledger: Ledger, device_id: str, grabbed: bool) -> None:
    device = ledger.require_device(device_id)
    if device.grabbed_elsewhere != grabbed:
        device.grabbed_elsewhere = grabbed
        _forget_holds(ledger, device)
        if ledger.has_unpublished_changes:
            what = "was grabbed" if grabbed else "was let go"
            _changed(ledger, device, f"{what} by another program")


def set_captured(ledger: Ledger, device_id: str, captured: bool) -> None:
    device = ledger.require_device(device_id)
    if device.captured != captured:
        device.captured = captured
        _forget_holds(ledger, device)
        if ledger.has_unpublished_changes:
            _changed(ledger, device, "is being read raw" if captured else "is no longer read raw")


def set_battery(ledger: Ledger, device_id: str, percent: int, charging: bool) -> None:
    device = ledger.require_device(device_id)
    threshold = ledger.settings.battery_low
    changed, device.battery = device.battery != percent, percent
    if charging or percent > threshold + BATTERY_HYSTERESIS:
        device.battery_warned = False
    owners = ledger.owners_of(device)
    low = not charging and UNKNOWN_BATTERY < percent <= threshold
    if low and owners and not device.battery_warned:
        device.battery_warned = True
        reason = f"{device.info.name} has {percent}% left"
        ledger.emit(events.BatteryLow(device.id, percent), owners[0], reason)
    elif changed:
        _changed(ledger, device, f"has {percent}% battery" if percent >= 0 else "has no battery")


def hear(ledger: Ledger, last_input: dict[str, float]) -> None:
    """Take the time of each device's latest input, and notice serials that two pads share."""
    state = ledger.state
    by_serial = defaultdict(list)
    for device in state.devices.values():
        device.heard_at = last_input.get(device.id, device.heard_at)
        if device.heard_at is not None and device.info.serial:
            by_serial[device.info.serial].append((device.arrived_at, device.heard_at, device))
    for serial, twins in by_serial.items():
        live_together = any(
            one is not other and min(heard, other_heard) >= max(came, other_came)
            for came, heard, one in twins
            for other_came, other_heard, other in twins
        )
        if live_together and serial not in state.shared_serials:
            state.shared_serials = [*state.shared_serials, serial][-MAX_SHARED_SERIALS:]
            _changed(ledger, twins[0][2], "shares its serial with another pad")


def silence_keyboards(ledger: Ledger, silenced: bool) -> None:
    ledger.keyboards_silenced = silenced
    for device in ledger.state.devices.values():
        if silenced and device.info.kind == "keyboard":
            _forget_holds(ledger, device)
    if ledger.has_unpublished_changes:
        reason = f"keyboards are {'silent' if silenced else 'heard'}"
        ledger.emit(events.DevicesChanged(), None, reason)


def _loss_time(ledger: Ledger, device: Device) -> float:
    sleep = ledger.last_sleep
    if sleep and ledger.now.awake - sleep.ended <= WAKE_WINDOW:
        last_sign_of_life = device.heard_at or device.arrived_at
        if last_sign_of_life < sleep.ended:
            return sleep.began
    return ledger.now.total


def _forget_holds(ledger: Ledger, device: Device) -> None:
    for source in device.sources:
        ledger.holds.pop(source, None)


def _changed(ledger: Ledger, device: Device, what: str) -> None:
    owner = next(iter(ledger.owners_of(device)), None)
    kind = events.SeatChanged if owner else events.DevicesChanged
    ledger.emit(kind(device.id), owner, f"{device.info.name} {what}")
