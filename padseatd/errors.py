"""The named errors. On the bus each is `org.padseatd.Seats1.Error.<class name>`."""


class PadseatError(Exception):
    """A request failed. The message says why, in words for a person."""


class InvalidSeat(PadseatError):
    """The seat number is out of range."""


class SeatEmpty(PadseatError):
    """The request needs a player, and the seat has none."""


class UnknownDevice(PadseatError):
    """No present device has that id."""


class DeviceUnavailable(PadseatError):
    """The device is disabled, closed or lost."""


class UnsupportedDevice(PadseatError):
    """The device cannot do this: a mouse cannot take a seat, and some pads cannot rumble."""


class DeviceOwned(PadseatError):
    """Another player owns the source."""


class DeviceGrabbed(PadseatError):
    """Another program holds the device's grab."""


class KeyboardNotAllowed(PadseatError):
    """The keyboard mode forbids a keyboard in that seat."""


class Locked(PadseatError):
    """The session's lock forbids the change."""


class SessionBusy(PadseatError):
    """A session is open already, or has a host already."""


class NoSession(PadseatError):
    """No session is open."""


class BadToken(PadseatError):
    """The token is not that of the open session."""


class NotHost(PadseatError):
    """Only the session's host may do this."""


class NotMember(PadseatError):
    """The caller is not attached to the session."""


class WrongPhase(PadseatError):
    """The session is not in the phase that the call needs."""


class SeatsNotReady(PadseatError):
    """Validation found a seat that cannot play."""


class SeatsFull(PadseatError):
    """The session has as many players as it allows."""


class SeatClaimed(PadseatError):
    """Another process of the session has claimed the seat."""


class InterceptionBusy(PadseatError):
    """Another client intercepts input."""


class CannotPowerOff(PadseatError):
    """The pad is not on Bluetooth, could not come back, or does not stay off."""


class BluetoothUnavailable(PadseatError):
    """BlueZ is not running, or has no adapter that is switched on."""


class PairingBusy(PadseatError):
    """Another client's pairing window is open."""


class DescriptorsUnsupported(PadseatError):
    """The reply holds a descriptor, and the caller's connection cannot take one."""


class InvalidArgument(PadseatError):
    """An argument or option has the wrong type or value."""


class LimitExceeded(PadseatError):
    """A stated size or count was exceeded."""


class NotAuthorized(PadseatError):
    """polkit refused the caller, or could not be asked."""


class Failed(PadseatError):
    """Something went wrong inside the daemon. Its journal has the cause."""


class NotRunning(PadseatError):
    """The bus or the daemon cannot be reached. Clients raise this; the daemon never sends it."""


BY_NAME = {error.__name__: error for error in PadseatError.__subclasses__()}
