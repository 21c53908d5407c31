"""The pad's side of Bluetooth, on bumble: HID over GATT for Low Energy, and HIDP for classic."""

import asyncio
import struct

from bumble import hci, l2cap, sdp
from bumble.core import UUID, PhysicalTransport
from bumble.device import Device, DeviceConfiguration
from bumble.gatt import Characteristic, Descriptor, Service
from bumble.pairing import PairingConfig, PairingDelegate
from bumble.profiles.gap import GenericAccessService
from bumble.transport import open_transport

from padseatd.tasks import spawn

GAME_PAD_CLASS, GAME_PAD_APPEARANCE = 0x2508, 0x03C4
_FROM_USB = 2
"""The source of a vendor id."""


class Radio:
    """`pad` has the name, ids, descriptor and reports. It starts silent."""

    CLASSIC: bool

    def __init__(self, pad):
        self.pad = pad
        self.restless = False
        """It tries to come back after each disconnect, as an Xbox pad does for a while."""

    async def start(self, index):
        """Take over the controller `hci<index>`, and return its address."""
        self._transport = await open_transport(f"hci-socket:{index}")
        config = DeviceConfiguration(
            name=self.pad.name,
            class_of_device=GAME_PAD_CLASS,
            classic_enabled=self.CLASSIC,
            le_enabled=not self.CLASSIC,
            classic_smp_enabled=False,
            classic_sc_enabled=False,
            gap_service_enabled=False,
            discoverable=False,
        )
        self.device = Device.from_config_with_hci(config, *self._transport)
        self.device.pairing_config_factory = lambda link: PairingConfig(
            mitm=False,
            delegate=PairingDelegate(PairingDelegate.NO_OUTPUT_NO_INPUT),
            identity_address_type=PairingConfig.AddressType.PUBLIC,
        )
        self.device.on("connection", self._connected)
        self._offer_services()
        await self.device.power_on()
        return self.device.public_address.to_string(False).lower()

    async def stop(self):
        self.restless = False
        await self._transport.close()

    async def forget_host(self):
        await self.device.keystore.delete_all()

    def _connected(self, link):
        link.on("disconnection", self._disconnected)

    def _disconnected(self, reason):
        if self.restless:
            spawn(self.wake())


class LowEnergy(Radio):
    CLASSIC = False
    _INPUT, _OUTPUT = 1, 2
    _NO_CLASSIC, _DISCOVERABLE = 0x04, 0x02

    private = False
    """It advertises under a random address, and tells its own only as it pairs."""

    _wants_to_pair = False
    """Like a real pad, it stays in pairing mode through a link that ends without a pairing."""

    async def enter_pairing_mode(self):
        self._wants_to_pair = True
        await self._advertise(self._NO_CLASSIC | self._DISCOVERABLE)

    async def wake(self):
        await self._advertise(self._NO_CLASSIC)

    async def sleep(self):
        self.restless = self._wants_to_pair = False
        for link in list(self.device.connections.values()):
            await link.disconnect()
        await self.device.stop_advertising()

    async def stop(self):
        self._wants_to_pair = False
        await super().stop()

    def send(self, report):
        # A bonded host need not subscribe again, but bumble forgets that with the link.
        for link in self.device.connections.values():
            spawn(self.device.notify_subscriber(link, self._reports[report[0]], report[1:], True))

    async def _advertise(self, flags):
        name, kinds = self.pad.name.encode(), hci.OwnAddressType
        fields = struct.pack("<3B2BH2BH", 2, 1, flags, 3, 0x19, GAME_PAD_APPEARANCE, 3, 3, 0x1812)
        await self.device.start_advertising(
            own_address_type=kinds.RANDOM if self.private else kinds.PUBLIC,
            advertising_data=fields,
            scan_response_data=bytes([len(name) + 1, 9]) + name,
            advertising_interval_min=100,
            advertising_interval_max=100,
        )

    def _connected(self, link):
        super()._connected(link)
        link.on("pairing", lambda keys: setattr(self, "_wants_to_pair", False))

    def _disconnected(self, reason):
        # After a quick connection, bumble takes the advertising for still running.
        if self.device.legacy_advertising_set:
            self.device.legacy_advertising_set.enabled = False
        if self._wants_to_pair:
            spawn(self.enter_pairing_mode())
        else:
            super()._disconnected(reason)

    def _offer_services(self):
        def value(number, data, uses="READ", descriptors=(), guard=",READ_REQUIRES_ENCRYPTION"):
            uses = Characteristic.Properties.from_string(uses)
            return Characteristic(
                _uuid(number), uses, f"READABLE,WRITEABLE{guard}", data, descriptors
            )

        def report(number, kind, uses):
            reference = Descriptor(_uuid(0x2908), "READABLE", bytes([number, kind]))
            return value(0x2A4D, b"", uses, [reference])

        self._reports = {n: report(n, self._INPUT, "READ,NOTIFY") for n in self.pad.INPUT_REPORTS}
        rumble = report(3, self._OUTPUT, "READ,WRITE,WRITE_WITHOUT_RESPONSE")
        ids = value(0x2A50, struct.pack("<B3H", _FROM_USB, *self.pad.ids), guard="")
        information, report_map = value(0x2A4A, b"\x11\1\0\3"), value(0x2A4B, self.pad.descriptor)
        control_point = value(0x2A4C, b"", "WRITE_WITHOUT_RESPONSE")
        hid = [information, report_map, control_point, *self._reports.values(), rumble]
        self.device.add_service(GenericAccessService(self.pad.name, GAME_PAD_APPEARANCE))
        self.device.add_service(Service(_uuid(0x180A), [ids]))
        self.device.add_service(Service(_uuid(0x1812), hid))


class Classic(Radio):
    CLASSIC = True
    _CONTROL, _INTERRUPT = 0x11, 0x13
    _GET_FEATURE, _DATA_IN, _DATA_OUT, _DATA_FEATURE = 0x43, 0xA1, 0xA2, 0xA3

    async def enter_pairing_mode(self):
        await self.device.set_discoverable(True)

    async def forget_host(self):
        """btvirt keeps the last link key itself, and would go on accepting the host's old one."""
        await super().forget_host()
        for link in list(self.device.connections.values()):
            await self.device.send_command(
                hci.HCI_Link_Key_Request_Reply_Command(
                    bd_addr=link.peer_address, link_key=b"a console's key!"
                )
            )

    async def wake(self):
        await asyncio.sleep(1)  # btvirt loses a call that follows a disconnect at once.
        link = await self.call(self._host)
        await link.encrypt()
        for psm in (self._CONTROL, self._INTERRUPT):
            self._adopt(await link.create_l2cap_channel(l2cap.ClassicChannelSpec(psm)))

    async def call(self, host):
        """Connect and authenticate, which asks to pair if there is no key."""
        address = hci.Address(host, hci.Address.PUBLIC_DEVICE_ADDRESS)
        link = await self.device.connect(address, transport=PhysicalTransport.BR_EDR)
        await link.authenticate()
        return link

    async def sleep(self):
        self.restless = False
        await self.device.set_discoverable(False)
        for link in list(self.device.connections.values()):
            await link.disconnect()

    def send(self, report):
        if channel := self._channels.get(self._INTERRUPT):
            channel.write(bytes([self._DATA_IN]) + report)

    def _adopt(self, channel):
        self._channels[channel.psm] = channel
        self._host = channel.connection.peer_address.to_string(False)
        channel.sink = lambda data: self._receive(channel, data)
        channel.on("close", lambda: self._channels.pop(channel.psm, None))
        spawn(self.device.set_discoverable(False))

    def _receive(self, channel, data):
        if data[0] & 0xF7 == self._GET_FEATURE:
            channel.write(bytes([self._DATA_FEATURE]) + self.pad.feature(data[1]))
        elif data[0] == self._DATA_OUT:
            self.pad.output(data[1:])
        elif data[0] >> 4 != 1:  # Every request but HID_CONTROL gets a handshake.
            channel.write(b"\0")

    def _offer_services(self):
        element = sdp.DataElement
        word, byte = element.unsigned_integer_16, element.unsigned_integer_8

        def row(*items):
            return element.sequence(items)

        def named(number, *more):
            return row(element.uuid(_uuid(number)), *more)

        def protocols(psm):
            return row(named(0x0100, word(psm)), named(0x0011))

        hid = {
            0x0001: named(0x1124),
            0x0004: protocols(self._CONTROL),
            0x0009: row(named(0x1124, word(0x0101))),
            0x000D: row(protocols(self._INTERRUPT)),
            0x0202: byte(GAME_PAD_CLASS & 0xFF),
            0x0205: element.boolean(True),  # The pad is the one that reconnects.
            0x0206: row(row(byte(0x22), element.text_string(self.pad.descriptor))),
        }
        ids = dict(zip((0x0201, 0x0202, 0x0203), map(word, self.pad.ids), strict=True))
        ids |= {0x0001: named(0x1200), 0x0205: word(_FROM_USB)}
        records = {}
        for handle, fields in enumerate((hid, ids), 0x10001):
            fields |= {0x0000: element.unsigned_integer_32(handle), 0x0005: named(0x1002)}
            records[handle] = [sdp.ServiceAttribute(*field) for field in sorted(fields.items())]
        self.device.sdp_service_records = records
        self._channels = {}
        for psm in (self._CONTROL, self._INTERRUPT):
            self.device.create_l2cap_server(l2cap.ClassicChannelSpec(psm), self._adopt)


def _uuid(number):
    return UUID.from_16_bits(number)
