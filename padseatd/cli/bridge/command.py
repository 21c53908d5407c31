"""Takes calls from standard input, one after the other."""

import asyncio
import json
import socket
import threading
from argparse import Namespace
from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, suppress
from typing import Any, Unpack

from padseatd import errors
from padseatd.cli.bridge import calls
from padseatd.cli.bridge.game import Game
from padseatd.cli.bridge.output import Output
from padseatd.client import Client, StreamOptions
from padseatd.protocol.input_event import RAW_EVENT
from padseatd.protocol.wireless import WINDOW_SECONDS
from padseatd.tasks import spawn

OF_THE_CLIENT = """assign unassign swap leave drop_out rejoin set_selection reset rumble set_light
    identify set_enabled describe list_devices explain sync fetch_snapshot intercept override_pads
    reorder pad_kind set_pad_kind power_off power_off_device power_off_all paired_pads forget_pad
    save_mapping reload open_session attach_session resume_session""".split()  # noqa: SIM905
OF_THE_SESSION = """prepare activate release close detach set_options set_mode set_map set_role
    claim_seats heartbeat""".split()  # noqa: SIM905
OF_THE_BRIDGE = """open_input close_input open_raw_input close_raw_input open_recording
    close_recording open_pairing close_pairing""".split()  # noqa: SIM905
CALLS = [*OF_THE_CLIENT, *OF_THE_BRIDGE, *(f"session.{name}" for name in OF_THE_SESSION)]


class Bridge:
    """Where a call of the client returns a socket, the bridge reads it and writes lines."""

    def __init__(self, client: Client) -> None:
        self.output = Output(client)
        self._client = client
        self._forwarders: dict[str, asyncio.Task[None]] = {}
        """These tasks are named for what they forward, such as "recording" or "raw_input d3"."""
        # The bridge runs on while the game is frozen, so the game must send heartbeats itself.
        client.is_alive = lambda: False

    async def answer(self, line: bytes) -> None:
        request = {}
        try:
            request = calls.parse(line)
            method = self._method(calls.name_of(request, CALLS))
            result = await calls.invoke(method, request.get("args", []))
        except (calls.BadLine, calls.UnknownCall, errors.PadseatError) as error:
            name = "Failed" if isinstance(error, errors.Failed) else type(error).__name__
            self.output.write("error", id=request.get("id"), error=name, message=str(error))
        else:
            self.output.write("reply", id=request.get("id"), result=result)

    async def open_input(self, seat: int, **options: Unpack[StreamOptions]) -> None:
        await self.output.inputs.open(seat, options)
        self.output.inputs.wanted[seat] = options

    async def close_input(self, seat: int) -> None:
        self.output.inputs.wanted.pop(seat, None)
        self.output.inputs.close(seat)

    async def open_raw_input(self, device: str) -> None:
        async def forward(channel: socket.socket) -> None:
            while data := await asyncio.get_running_loop().sock_recv(channel, 1 << 16):
                self.output.write("raw_input", device=device, events=[*RAW_EVENT.iter_unpack(data)])

        await self.close_raw_input(device)
        self._start(f"raw_input {device}", await self._client.open_raw_input(device), forward)

    async def close_raw_input(self, device: str) -> None:
        await self._stop(f"raw_input {device}")

    async def open_recording(self) -> None:
        async def forward(channel: socket.socket) -> None:
            rest = b""
            while data := await asyncio.get_running_loop().sock_recv(channel, 1 << 16):
                *lines, rest = (rest + data).split(b"\n")
                for line in lines:
                    self.output.write("recording", line=json.loads(line))

        await self.close_recording()
        self._start("recording", await self._client.open_recording(), forward)

    async def close_recording(self) -> None:
        await self._stop("recording")

    async def open_pairing(self, seconds: float = WINDOW_SECONDS) -> None:
        """The client's `pair` would hold up the game's other calls for as long as it takes."""

        async def forward(window: socket.socket) -> None:
            while data := await asyncio.get_running_loop().sock_recv(window, 1 << 16):
                self.output.write("pairing", **json.loads(data))

        await self.close_pairing()
        self._start("pairing", await self._client.open_pairing(seconds), forward)

    async def close_pairing(self) -> None:
        await self._stop("pairing")

    def _start(
        self,
        key: str,
        channel: socket.socket,
        forward: Callable[[socket.socket], Coroutine[Any, Any, None]],
    ) -> None:
        channel.setblocking(False)
        self._forwarders[key] = spawn(forward(channel))
        self._forwarders[key].add_done_callback(lambda _: channel.close())

    async def _stop(self, key: str) -> None:
        if task := self._forwarders.pop(key, None):
            task.cancel()
            await asyncio.wait([task])

    def _method(self, name: str) -> calls.Method:
        owner: object = self if name in OF_THE_BRIDGE else self._client
        if name.startswith("session.") and (owner := self._client.session) is None:
            raise errors.NoSession("open, attach to or resume a session first")
        method: calls.Method = getattr(owner, name.removeprefix("session."))
        return method


def _lines() -> Iterator[bytes]:
    """Yield the input's lines, except blank ones. One that is too long is cut past the limit."""
    # A socket is reset, not ended, if the game goes while some of our output is unread.
    with open(0, "rb", closefd=False) as source, suppress(ConnectionResetError):
        while line := source.readline(calls.MAX_LINE_BYTES + 1):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = source.readline(calls.MAX_LINE_BYTES)
            if line.removeprefix(BOM_UTF8).strip() or len(line) > calls.MAX_LINE_BYTES:
                yield line


def bridge(arguments: Namespace) -> int:
    async def run(game: Game) -> None:
        client = await Client(arguments.bus, wait=arguments.wait).connect()
        try:
            await _serve(client)
        finally:
            # Without a detach the daemon sees the host vanish, and gives it time to resume.
            in_session = client.session and client.session.state
            if in_session and not await asyncio.to_thread(game.has_crashed):
                await client.release_session()
            client.close()
            await client.wait_closed()

    with ExitStack() as cleanup:
        asyncio.run(run(Game(cleanup)))
    return 0


async def _serve(client: Client) -> None:
    own, loop = Bridge(client), asyncio.get_running_loop()

    def read() -> None:
        """This runs in a thread, since the event loop cannot wait for a plain file."""
        failure = None
        try:
            for line in _lines():
                asyncio.run_coroutine_threadsafe(own.answer(line), loop).result()
        except Exception as error:
            failure = error
        with suppress(RuntimeError):  # The loop has ended first.
            loop.call_soon_threadsafe(own.output.end, failure)

    threading.Thread(target=read, daemon=True).start()
    spawn(own.output.inputs.keep_open())
    try:
        await own.output.ended
    finally:
        own.output.inputs.close_all()
