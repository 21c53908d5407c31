"""What the roster is told about a device."""

from padseatd.config.schema import Keyboard
from padseatd.devices import identity
from padseatd.roster.model import DeviceInfo, Shunned
from padseatd.service.attached import Attached
from padseatd.service.plans import key_sets_of
from padseatd.text import inert


def info_of(device: Attached, nodes: set[str], keyboard: Keyboard) -> DeviceInfo:
    node, verdict, description = device.node, device.verdict, device.node.description
    key_sets = key_sets_of(device.plan)
    cause, note = (DeviceInfo.cause, "") if key_sets else _why_no_source(device, keyboard)
    return DeviceInfo(
        key=node.key,
        name=inert(description.name.strip()),
        kind=verdict.kind,
        description=description.digest if description.name else "",
        serial=identity.serial_of(node),
        port=identity.port_of(node),
        bus=description.bus,
        vendor=description.vendor,
        product=description.product,
        driver=inert(node.driver),
        node=node.path,
        nodes=tuple(sorted(nodes)),
        layout=verdict.layout.name if verdict.layout else "",
        key_sets=key_sets,
        cause=cause,
        note=note,
    )


def _why_no_source(device: Attached, keyboard: Keyboard) -> tuple[Shunned, str]:
    if device.failure:
        return "unopenable", device.failure
    if device.is_keyboard:
        off = keyboard.mode == "off"
        return "closed", "keyboard.mode is off" if off else "no game has asked for keyboards"
    return device.verdict.cause, device.verdict.note
