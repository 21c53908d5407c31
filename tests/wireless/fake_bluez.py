"""A stand-in for bluetoothd on a simulated daemon's bus, for our own logic and wording.

It proves nothing about BlueZ. tests/guest/inside/test_bluetooth.py has the real one.
"""

from dataclasses import dataclass, field

from padseatd.client.background import BackgroundLoop
from padseatd.transport.connection import DRIVER, PROPERTIES, Connection, Typed

HCI = "/org/bluez/hci0"
ADAPTER, DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
_OBJECTS = f"{DRIVER}.ObjectManager"


@dataclass
class FakeRemote:
    address: str
    models: tuple
    """The simulated devices that its link brings."""
    values: dict
    pads: list = field(default_factory=list)
    in_pairing_mode: bool = False
    restless: bool = False
    """It is back at once after a disconnect."""
    has_our_keys: bool = True

    @property
    def path(self):
        return f"{HCI}/dev_{self.address.upper().replace(':', '_')}"


class FakeBlueZ:
    def __init__(self, daemon):
        self.calls = []
        """The member of each call on a device or the adapter, and for a Set what it sets."""
        self.adapter = {"Powered": True, "Pairable": False}
        self.remotes = {}
        """Those that are known, by path."""
        self._in_range = []
        self._daemon, self._background = daemon, BackgroundLoop()
        self._background.submit(self._start()).result()

    def close(self):
        self._background.close(self._bus.close)

    def paired(self, address, *models, low_energy=False, **values):
        """A pad that is paired and connected."""
        remote = self._remote(address, models, low_energy, Paired=True, Trusted=True)
        remote.values |= values
        self.remotes[remote.path] = remote
        self.wake(remote)
        return remote

    def in_pairing_mode(self, address, *models, **values):
        remote = self._remote(address, models, False, **values)
        remote.in_pairing_mode = True
        return remote

    def wake(self, remote):
        self._run(self._connect, remote)

    def sleep(self, remote):
        self._run(self._disconnect, remote)

    def _run(self, work, remote):
        async def run():
            work(remote)

        self._background.submit(run()).result()

    def _remote(self, address, models, low_energy, **values):
        service = f"0000{1812 if low_energy else 1124}-0000-1000-8000-00805f9b34fb"
        fresh = {"Address": address.upper(), "Alias": f"Pad {address[-2:]}", "UUIDs": [service]}
        self._in_range.append(
            FakeRemote(address, models, fresh | {"Icon": "input-gaming"} | values)
        )
        return self._in_range[-1]

    async def _start(self):
        self._bus = await Connection.open(self._daemon.address)
        self._bus.on_call = self._answer
        await self._bus.ask_driver("RequestName", "su", "org.bluez", 4)

    def _answer(self, call):
        if call.member == "GetManagedObjects":
            objects = {path: {DEVICE: own.values} for path, own in self.remotes.items()}
            objects |= {HCI: {ADAPTER: self.adapter}} if self.adapter else {}
            self._bus.reply(call, "a{oa{sa{sv}}}", [objects])
            return
        remote = self.remotes.get(call.path)
        self.calls.append(f"{call.body[1]}={call.body[2]}" if call.member == "Set" else call.member)
        match call.member:
            case "StartDiscovery":
                for own in (own for own in self._in_range if own.in_pairing_mode):
                    own.values["RSSI"], self.remotes[own.path] = Typed("n", -40), own
                    added = ("InterfacesAdded", "oa{sa{sv}}", own.path, {DEVICE: own.values})
                    self._bus.emit("/", _OBJECTS, *added)
            case "RemoveDevice":
                remote = self.remotes.pop(call.body[0])
                self._disconnect(remote)
                remote.values |= {"Paired": False, "Trusted": False}
                self._bus.emit("/", _OBJECTS, "InterfacesRemoved", "oas", remote.path, [DEVICE])
            case "Set" if remote:
                self._change(remote, **{call.body[1]: call.body[2]})
            case "Pair":
                remote.has_our_keys = True
                self._change(remote, Paired=True)
            case "Connect" if remote.in_pairing_mode and remote.has_our_keys:
                self._connect(remote)
            case "Connect":
                self._bus.fail(call, "org.bluez.Error.Failed", "br-connection-refused")
                return
            case "Disconnect" if remote.restless:
                self._drop_and_come_back(remote)
            case "Disconnect":
                self._disconnect(remote)
        self._bus.reply(call, "", [])

    def _drop_and_come_back(self, remote):
        """The two signals go out together, as a daemon that was held up would hear them."""
        for pad in remote.pads:
            pad.replug()
        for connected in (False, True):
            self._change(remote, Connected=connected)

    def _connect(self, remote):
        remote.pads = [self._daemon.plug(own, serial=remote.address) for own in remote.models]
        self._change(remote, Connected=True)

    def _disconnect(self, remote):
        while remote.pads:
            remote.pads.pop().unplug()
        self._change(remote, Connected=False)

    def _change(self, remote, **values):
        remote.values |= values
        self._bus.emit(remote.path, PROPERTIES, "PropertiesChanged", "sa{sv}as", DEVICE, values, [])
