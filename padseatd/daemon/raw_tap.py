"""Has the relay pass a pad's own events on, for as long as a capture or a recording wants them."""

from padseatd.daemon.controller import Controller
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.raw_input import Captures, frames_in
from padseatd.daemon.recorder import Recorder
from padseatd.protocol.input_event import RawEvent
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import RawFrames, SendRaw


class RawTap:
    def __init__(self, dispatcher: Dispatcher, relay: RelayLink, discovery: Discovery) -> None:
        self.captures = Captures(dispatcher)
        self.recorder = Recorder(dispatcher, discovery)
        self._relay = relay
        self._discovery = discovery

    def pad_read(self, controller: Controller, state: list[RawEvent]) -> None:
        if self._is_wanted(controller):
            self._relay.call(SendRaw(controller.key, True))
            self.captures.pad_read(controller, state)
            self.recorder.pad_read(controller, state)

    def on_report(self, report: RawFrames) -> None:
        if controller := self._discovery.controllers.get(report.key):
            for frame in frames_in(report.data, controller.node.description):
                self.captures.frame(controller, frame)
                self.recorder.frame(controller, frame)
            if not self._is_wanted(controller):
                self._relay.call(SendRaw(report.key, False))

    def end_for(self, user: int) -> None:
        self.captures.end_for(user)
        self.recorder.end_for(user)

    def _is_wanted(self, controller: Controller) -> bool:
        captured = (device := controller.device) is not None and device.captured
        return controller.is_pad and (captured or self.recorder.is_recording)
