"""Commands that tell the roster what the hardware did."""

from itertools import combinations

from padseatd.bounds import Seconds
from padseatd.roster import events, links, matching, pairing, seating
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Device, DeviceInfo, Loss, OffCause

WAKE_WINDOW = 15.0
"""Buses take a while after waking to notice what went during sleep."""
AUTO_JOIN_DELAY = 0.5
"""Some pads show as another model for an instant first."""

MAX_SHARED_SERIALS = 256

_DEPARTURES: dict[OffCause, str] = {
    "": "went away",
    "idle": "was switched off, because nobody used it",
    "request": "was switched off on request",
}


def arrive(ledger: Ledger, info: DeviceInfo) -> str:
    """Add a device, give it the seat that it has proof of, and return its id."""
    device = ledger.add_device(info)
    if not links.add_to_its_pad(ledger, device) and not pairing.pair_unasked(ledger, device):
        for source in device.sources:
            seating.carry_out(ledger, source, matching.on_arrival(ledger, source), pressed=False)
    if ledger.settings.auto_join:
        ledger.whole_of(device).auto_join_at = ledger.now.awake + AUTO_JOIN_DELAY
        auto_join(ledger)
    ledger.device_changed(device, "appeared")
    return device.id


def auto_join(ledger: Ledger) -> None:
    """Seat the pads that have stayed for long enough."""
    for device in list(ledger.state.devices.values()):
        if device.auto_join_at is not None and device.auto_join_at <= ledger.now.awake:
            device.auto_join_at = None
            for source in device.sources:
                decision = matching.on_staying(ledger, source)
                seating.carry_out(ledger, source, decision, pressed=False)


def depart(ledger: Ledger, device_id: str) -> None:
    device = ledger.require_device(device_id)
    whole = ledger.whole_of(device)
    others = [own for own in ledger.hardware_of(whole) if own is not device]
    if others and not whole.is_pair:
        links.separate(ledger, whole, others[0])
        for link in others[1:]:
            link.merged_into = others[0].id
        del ledger.state.devices[device_id]
        ledger.device_changed(others[0], "has one link less")
        return
    owners, lost_at = ledger.owners_of(whole), _loss_time(ledger, whole)
    cause = device.switching_off
    for player in owners:
        assert player.source
        player.loss = Loss(whole.info, player.source.key_set, ledger.state.arrivals, lost_at, cause)
        player.source = None
    links.separate(ledger, whole, device)
    ledger.state.devices.pop(device_id, None)
    reason = f"{device.info.name} {_DEPARTURES[cause]}"
    for player in owners:
        ledger.emit(events.DeviceLost(whole.id, whole.info.name, cause or None), player, reason)
    if not owners:
        ledger.emit(events.DevicesChanged(whole.id), None, reason)
    for half in others:  # The one that went may have lingered beside its successor.
        pairing.pair_unasked(ledger, half)


def redescribe(ledger: Ledger, device_id: str, info: DeviceInfo) -> None:
    """Take new facts about a device. Players leave the sources that it no longer offers."""
    device = ledger.require_device(device_id)
    if (info.key_sets, info.half) != (device.info.key_sets, device.info.half):
        whole = ledger.whole_of(device)
        others = (own for own in ledger.hardware_of(whole) if own is not device)
        links.separate(ledger, whole, next(others, device))
    for player in ledger.owners_of(device):
        if player.source and player.source.key_set not in info.key_sets:
            seating.remove(ledger, player, "closed", f"{info.name} was closed")
    device.info = info
    if (whole := ledger.whole_of(device)).is_pair:
        pairing.follow_halves(ledger, whole)
    ledger.device_changed(device, "changed")


def set_enabled(ledger: Ledger, device_id: str, enabled: bool) -> None:
    _set_flag(ledger, device_id, "enabled", enabled, "was enabled" if enabled else "was disabled")


def set_grabbed_elsewhere(ledger: Ledger, device_id: str, grabbed: bool) -> None:
    what = f"was {'grabbed' if grabbed else 'let go'} by another program"
    _set_flag(ledger, device_id, "grabbed_elsewhere", grabbed, what)


def set_captured(ledger: Ledger, device_id: str, captured: bool) -> None:
    what = "is being read raw" if captured else "is no longer read raw"
    _set_flag(ledger, device_id, "captured", captured, what)


def set_switching_off(ledger: Ledger, device_id: str, cause: OffCause) -> None:
    """Note that we are switching the device off, so that its departure counts as no fault."""
    ledger.require_device(device_id).switching_off = cause


def warn_of_power_off(ledger: Ledger, device_id: str, seconds: Seconds) -> None:
    device = ledger.require_device(device_id)
    name, owner = device.info.name, next(iter(ledger.owners_of(device)), None)
    reason = f"{name} will be switched off in {seconds:g} s, unless somebody uses it"
    ledger.announce(events.PowerOffSoon(device_id, name, seconds), owner, reason)


def hear(ledger: Ledger, last_input: dict[str, float]) -> None:
    """Take the time of each device's latest input, and notice serials that two pads share."""
    state = ledger.state
    for device in state.devices.values():
        device.heard_at = last_input.get(device.id, device.heard_at)
    heard = [d for d in state.devices.values() if d.heard_at is not None and d.info.serial]
    for older, newer in combinations(sorted(heard, key=lambda device: device.arrival), 2):
        if _are_two_pads(ledger, older, newer):
            state.shared_serials = [*state.shared_serials, older.info.serial][-MAX_SHARED_SERIALS:]
            if not (whole := ledger.whole_of(older)).is_pair:
                links.separate(ledger, whole, ledger.hardware_of(whole)[-1])
            ledger.device_changed(older, "shares its serial with another pad")


def silence_keyboards(ledger: Ledger, silenced: bool) -> None:
    ledger.keyboards_silenced = silenced
    for device in ledger.state.devices.values():
        if silenced and device.info.kind == "keyboard":
            ledger.forget_holds(device)
    if ledger.has_unpublished_changes:
        reason = f"keyboards are {'silent' if silenced else 'heard'}"
        ledger.emit(events.DevicesChanged(), None, reason)


def _set_flag(ledger: Ledger, device_id: str, flag: str, value: bool, what: str) -> None:
    device = ledger.require_device(device_id)
    if getattr(device, flag) != value:
        setattr(device, flag, value)
        ledger.forget_holds(device)
        ledger.forget_holds(ledger.whole_of(device))
        ledger.device_changed(device, what)


def _are_two_pads(ledger: Ledger, older: Device, newer: Device) -> bool:
    """Return whether two devices have one serial, and both sent input while both were here."""
    if older.info.serial != ledger.trusted_serial(newer.info):
        return False
    if older.info.bus != newer.info.bus and links.is_one_pad(ledger, older.info, newer.info):
        return False
    return min(older.heard_at or 0, newer.heard_at or 0) >= newer.arrived_at


def _loss_time(ledger: Ledger, device: Device) -> float:
    sleep = ledger.last_sleep
    just_woken = sleep is not None and ledger.now.awake - sleep.ended <= WAKE_WINDOW
    if sleep and just_woken and ledger.last_heard(device) < sleep.ended:
        return sleep.began
    return ledger.now.total
