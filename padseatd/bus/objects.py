"""The tree of objects, derived from a snapshot, and the standard interfaces on it."""

from pathlib import Path
from typing import Any

from padseatd import __version__, errors
from padseatd.bus import device, manager, seat, session, simulator
from padseatd.bus.call import Call
from padseatd.bus.interface import Interface, camel_case
from padseatd.protocol import names
from padseatd.roster.view import View
from padseatd.text import excerpt
from padseatd.transport.connection import DRIVER, PROPERTIES, BusError, Connection, Typed

peer = Interface(f"{DRIVER}.Peer")
introspectable = Interface(f"{DRIVER}.Introspectable")
properties = Interface(PROPERTIES)
properties.signal("PropertiesChanged", "s interface, a{sv} changed, as invalidated")
object_manager = Interface(f"{DRIVER}.ObjectManager")
object_manager.signal("InterfacesAdded", "o path, a{sa{sv}} interfaces")
object_manager.signal("InterfacesRemoved", "o path, as interfaces")


class Objects:
    def __init__(self, bus: Connection, snapshot: View, simulated: bool) -> None:
        self.tree = _tree_of(snapshot)
        self._bus = bus
        self._at_root = [object_manager, *([simulator.interface] if simulated else [])]

    def update(self, snapshot: View) -> None:
        earlier, self.tree = self.tree, _tree_of(snapshot)
        for path, (interface, values) in self.tree.items():
            if path not in earlier:
                added = {interface.name: _typed(interface, values)}
                self._emit_at_root("InterfacesAdded", "oa{sa{sv}}", path, added)
        for path, (interface, values) in self.tree.items():
            old = earlier.get(path, (interface, values))[1]
            if old != values:
                changed = _typed(interface, {k: v for k, v in values.items() if old[k] != v})
                self._bus.emit(
                    path, PROPERTIES, "PropertiesChanged", "sa{sv}as", interface.name, changed, []
                )
        for path in earlier.keys() - self.tree.keys():
            self._emit_at_root("InterfacesRemoved", "oas", path, [earlier[path][0].name])

    def interfaces_at(self, path: str) -> list[Interface]:
        if path not in self.tree:
            return [peer, introspectable] if self.children_of(path) else [peer]
        extra = self._at_root if path == names.ROOT else []
        return [peer, introspectable, properties, *extra, self.tree[path][0]]

    def children_of(self, path: str) -> list[str]:
        prefix = path.rstrip("/") + "/"
        below = (other.removeprefix(prefix) for other in self.tree if other.startswith(prefix))
        return sorted({rest.partition("/")[0] for rest in below})

    def require(self, path: str) -> None:
        """A missing seat, device or session has the error that a caller would look for."""
        if path in self.tree:
            return
        parent, _, name = path.rpartition("/")
        if parent == f"{names.ROOT}/seat":
            count = self.tree[names.ROOT][1]["seat_count"]
            raise errors.InvalidSeat(f"there is no seat {name[:20]}; seats are 1 to {count}")
        if parent == f"{names.ROOT}/device":
            raise errors.UnknownDevice(f"there is no device {excerpt(name)}")
        if parent == f"{names.ROOT}/session":
            raise errors.NoSession("that session is not open")
        raise BusError(f"{DRIVER}.Error.UnknownObject", f"there is no object {excerpt(path)}")

    def _emit_at_root(self, member: str, signature: str, *values: Any) -> None:
        self._bus.emit(names.ROOT, object_manager.name, member, signature, *values)


def _tree_of(snapshot: View) -> dict[str, tuple[Interface, View]]:
    held = snapshot["session"]
    own = {key: snapshot[key] for key in manager.interface.properties if key in snapshot}
    own |= {"version": __version__, "session": names.session_path(held["id"]) if held else "/"}
    tree = {names.seat_path(s["seat"]): (seat.interface, s) for s in snapshot["seats"]}
    tree |= {names.device_path(d["id"]): (device.interface, d) for d in snapshot["devices"]}
    if held:
        tree[own["session"]] = (session.interface, held)
    return tree | {names.ROOT: (manager.interface, own)}


def _typed(interface: Interface, values: View) -> dict[str, Typed]:
    return {camel_case(key): Typed(interface.properties[key], v) for key, v in values.items()}


@peer.method(action=None)
def ping(call: Call) -> None:
    """The reply is all that is asked for."""


@peer.method(returns="s machine_id", action=None)
def get_machine_id(call: Call) -> str:
    try:
        return Path("/etc/machine-id").read_text().strip()
    except OSError:
        raise errors.Failed("this machine has no id") from None


@introspectable.method(returns="s xml", action=None)
def introspect(call: Call) -> str:
    lines = [line for i in call.objects.interfaces_at(call.path) for line in i.to_xml()]
    lines += [f'<node name="{child}"/>' for child in call.objects.children_of(call.path)]
    return "\n".join(["<node>", *(f"  {line}" for line in lines), "</node>", ""])


@properties.method("s interface", "a{sv} properties", action=None)
def get_all(call: Call, interface: str) -> dict[str, Typed]:
    own, values = call.objects.tree[call.path]
    if interface in ("", own.name):
        return _typed(own, values)
    if any(interface == other.name for other in call.objects.interfaces_at(call.path)):
        return {}
    raise BusError(f"{DRIVER}.Error.UnknownInterface", f"no interface {excerpt(interface)} here")


@properties.method("s interface, s name", "v value", action=None)
def get(call: Call, interface: str, name: str) -> Typed:
    if value := get_all(call, interface).get(name):
        return value
    raise BusError(f"{DRIVER}.Error.UnknownProperty", f"there is no property {excerpt(name)}")


@properties.method("s interface, s name, v value", action=None)
def set_(call: Call, interface: str, name: str, value: Any) -> None:
    get(call, interface, name)
    raise BusError(f"{DRIVER}.Error.PropertyReadOnly", f"{name} is read-only")


@object_manager.method(returns="a{oa{sa{sv}}} objects", action=None)
def get_managed_objects(call: Call) -> dict[str, Any]:
    return {
        path: {interface.name: _typed(interface, values)}
        for path, (interface, values) in call.objects.tree.items()
        if path != names.ROOT
    }
