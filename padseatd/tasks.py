"""Background work on the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Run in the background. The loop keeps no reference to a task, so we must."""
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        task.get_loop().call_exception_handler({"message": "a task failed", "exception": error})


class Reconciler:
    """Work that brings something up to date. Requests merge, and runs never overlap."""

    def __init__(self, work: Callable[[], Awaitable[None]]) -> None:
        self._work = work
        self._wanted = False
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def request(self) -> None:
        self._wanted = True
        if not self.busy:
            self._task = spawn(self._run())

    def request_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.request)

    async def done(self, timeout: float | None = None) -> None:
        if self._task and self.busy:
            await asyncio.wait([self._task], timeout=timeout)

    async def _run(self) -> None:
        while self._wanted:
            self._wanted = False
            await self._work()
            if self._wanted:
                await asyncio.sleep(0)  # Work that asks for itself must not starve the loop.
