"""An event loop in a thread, for programs that have none of their own."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from padseatd import errors

R = TypeVar("R")


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="padseatd", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, R]) -> Future[R]:
        if self._loop.is_closed():
            work.close()
            raise errors.NotRunning("the client was closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self, last: Callable[[], None]) -> None:
        """Run `last` on the loop, then cancel what is left and stop."""

        async def wind_up() -> None:
            last()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        if not self._loop.is_closed():
            self.submit(wind_up()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
