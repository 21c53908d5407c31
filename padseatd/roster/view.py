"""The public view of the roster.

Everybody may read a view, so it holds no serial, token or input. Like D-Bus it has no null:
what is absent is zero or empty.
"""

from dataclasses import asdict
from functools import lru_cache

from padseatd.protocol.colours import colour_of
from padseatd.protocol.labels import labels_of
from padseatd.protocol.pad import button_names
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import UNKNOWN_BATTERY, Device, PadNodes, Player
from padseatd.roster.patch import View as View
from padseatd.roster.settings import Gestures
from padseatd.roster.way_back import way_back


def view_of(ledger: Ledger) -> View:
    state = ledger.state
    seats = [_seat_view(ledger, seat) for seat in range(1, ledger.seat_count + 1)]
    seat_of = {p.source.device: p.seat for p in reversed(ledger.players) if p.source}
    devices = [device for device in state.devices.values() if not device.merged_into]
    return {
        "lead": next((player.seat for player in state.players if player.id == state.lead), 0),
        "joinable": ledger.admits_players and bool(ledger.open_seats),
        "session": _session_view(ledger),
        "interception": asdict(state.interception) if state.interception else {},
        "gestures": _gestures_view(ledger.settings.gestures),
        "on_screen": ledger.settings.on_screen,
        "seat_count": len(seats),
        "seats": seats,
        "devices": [_device_view(ledger, d, seat_of.get(d.id, 0)) for d in devices],
    }


def _seat_view(ledger: Ledger, seat: int) -> View:
    player = ledger.player_at(seat)
    session, nodes = ledger.state.session, ledger.state.virtual_pads.get(seat, PadNodes())
    shown = player or Player(
        "", seat, selection=session.selections.get(seat, "") if session else ""
    )
    device = ledger.device_of(shown)
    known = device or shown.loss
    way = way_back(ledger, seat, shown.loss) if shown.loss else None
    expiry = ledger.expiry_of(shown)
    return {
        "seat": seat,
        "player": shown.id,
        "link": ledger.link_of(player),
        "dropped_out": shown.dropped_out,
        "available": ledger.is_available(shown),
        "device": device.id if device else "",
        "device_name": known.info.name if known else "",
        "key_set": shown.source.key_set if shown.source else "",
        "selection": shown.selection,
        "role": shown.role,
        "problem": ledger.problem_of(player) if player else "",
        "battery": ledger.battery_of(device) if device else UNKNOWN_BATTERY,
        "pad_type": known.info.pad_type if known else "",
        "labels": labels_of(known.info.pad_type) if known else {},
        "capabilities": list(known.info.capabilities) if known else [],
        "charging": ledger.is_charging(device) if device else False,
        "colour": colour_of(seat),
        "nodes": list(nodes.pad),
        "part_nodes": list(nodes.parts),
        "claimed_by": session.claims.get(seat, "") if session else "",
        "returns_by": way.by if way else "",
        "return_hint": way.hint if way else "",
        "expires_at": expiry - ledger.state.clock_skipped if expiry else 0.0,
    }


def _device_view(ledger: Ledger, device: Device, seat: int) -> View:
    info = device.info
    ineligible = ledger.why_ineligible(device)
    return {
        "id": device.id,
        "arrival": device.arrival,
        "name": info.name,
        "kind": info.kind,
        "node": info.node,
        "nodes": [node for own in ledger.hardware_of(device) for node in own.info.nodes],
        "bus": info.bus,
        "vendor": info.vendor,
        "product": info.product,
        "driver": info.driver,
        "layout": info.layout,
        "sources": [str(source) for source in device.sources],
        "managed": bool(info.key_sets),
        "enabled": device.enabled,
        "eligible": not ineligible,
        "cause": ineligible.cause if ineligible else "",
        "note": ineligible.note if ineligible else "",
        "trusted_serial": bool(ledger.trusted_serial(info)),
        "battery": ledger.battery_of(device),
        "seat": seat,
        "pad_type": info.pad_type,
        "charging": ledger.is_charging(device),
        "rule": info.rule,
        "guessed": info.guessed,
        "spares": [f"spare{number}={controls}" for number, controls in info.spares],
    }


@lru_cache(1)  # Every transition asks for this, and only a reload changes it.
def _gestures_view(gestures: Gestures) -> View:
    return {
        "join": button_names(gestures.join),
        "take_over": button_names(gestures.take_over),
        "take_over_hold": float(gestures.take_over_hold),
        "leave": button_names(gestures.leave),
        "leave_hold": float(gestures.leave_hold),
        "screen": button_names(gestures.screen),
        "screen_hold": float(gestures.screen_hold),
    }


def _session_view(ledger: Ledger) -> View:
    session = ledger.state.session
    if session is None:
        return {}
    return {
        "id": session.id,
        "name": session.name,
        "user": session.user,
        "host": session.host,
        "members": list(session.members),
        "phase": session.phase,
        "locked": ledger.locked,
        "muted": ledger.muted,
        "run_id": session.run_id,
        "mode": session.mode,
        "map": session.map,
        "options": asdict(session.options),
    }
