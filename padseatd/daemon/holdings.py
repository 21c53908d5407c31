"""All that a client can hold. It ends with the client's connection, or its user's turn."""

from dataclasses import dataclass

from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.feedback import Feedback
from padseatd.daemon.overrides import Overrides
from padseatd.daemon.pairing_desk import PairingDesk
from padseatd.daemon.raw_tap import RawTap
from padseatd.outputs.streams import Streams
from padseatd.protocol.names import SCREEN_NAME
from padseatd.roster import interception, sessions


@dataclass(frozen=True)
class Holdings:
    dispatcher: Dispatcher
    streams: Streams
    feedback: Feedback
    overrides: Overrides
    raw_tap: RawTap
    pairing_desk: PairingDesk

    @property
    def holders(self) -> list[str]:
        """The bus connections that hold something."""
        state = self.dispatcher.ledger.state
        names = [*state.session.members, state.session.host] if state.session else []
        names += [*self.overrides.callers, *self.feedback.lights.callers]
        if state.interception:
            names.append(state.interception.holder)
        return [name for name in dict.fromkeys(names) if name]

    def caller_vanished(self, caller: str) -> None:
        state = self.dispatcher.ledger.state
        if state.interception and state.interception.holder == caller:
            self.dispatcher.run(interception.end, "it has left the bus")
            # After a restart of the bus it would otherwise keep streams that hear no more than a
            # game's do, and never learn why.
            self.streams.end(lambda reader: reader.connection == caller)
        self.feedback.caller_vanished(caller)
        if self.feedback.lights.prune(vanished=caller):
            self.dispatcher.refresh()
        self.overrides.set(caller)
        if state.session:
            self.dispatcher.run(sessions.vanish, caller)

    def close_screen(self) -> None:
        """Behind a lock, anybody with a pad could still work it, and pair a device.

        The screen closes when it loses the input.
        """
        held = self.dispatcher.ledger.state.interception
        if held and held.name == SCREEN_NAME:
            self.dispatcher.run(interception.end, "the desktop is locked")

    def end_input_for(self, user: int) -> None:
        held = self.dispatcher.ledger.state.interception
        if held and held.user == user:
            self.dispatcher.run(interception.end, "its user is no longer active")
        self.streams.end(lambda reader: reader.user == user)
        self.raw_tap.end_for(user)
        self.pairing_desk.end_for(user)
