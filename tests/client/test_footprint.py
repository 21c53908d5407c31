"""What the client loads, and what it leaves behind."""

import subprocess
import sys

import pytest

# A fresh interpreter has no other test's descriptors. With the collector off, nothing is tidied
# by luck, and a warning reports whatever is dropped while open.
PRELUDE = """
import asyncio, gc, os, sys, threading
from contextlib import suppress
from padseatd.client import Client, FrameClient, errors
gc.disable()
address = sys.argv[1]

def holdings():
    return sorted(os.listdir("/proc/self/fd")), threading.active_count()
"""

ASYNCIO = """
async def main():
    loop, timers = asyncio.get_running_loop(), []
    call_at = loop.call_at
    loop.call_at = lambda *a, **k: timers.append(call_at(*a, **k)) or timers[-1]
    before = holdings(), asyncio.all_tasks()
    for _ in range(10):
        async with Client(address) as client, await client.open_session("Test"):
            unread, read = await client.open_input(1), await client.open_input(2)
            await anext(read)
            with suppress(TimeoutError):
                await asyncio.wait_for(anext(read), 0.001)
        assert (holdings(), asyncio.all_tasks()) == before
    assert timers and all(timer.cancelled() or timer.when() <= loop.time() for timer in timers)
asyncio.run(main(), debug=False)
"""

FRAMES = """
before = holdings()
for _ in range(10):
    with FrameClient(address) as seats:
        seats.submit(seats.client.until(lambda state: False))
        seats.poll()
    assert holdings() == before
"""

NO_BUS = """
before = holdings()
for _ in range(10):
    with suppress(errors.NotRunning):
        FrameClient(address + "-absent")
    FrameClient(address + "-absent", wait=True).close()
    assert holdings() == before, (holdings(), before)
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_importing_the_client_loads_none_of_the_daemons_libraries():
    program = (
        "import sys; old = {*sys.modules}; import padseatd.client; print(*{*sys.modules} - old)"
    )
    loaded = {name.split(".")[0] for name in python("-c", program).split()}
    loaded.discard("_missing_stdlib_info")  # Python 3.15 has it, but does not list it.
    assert loaded - sys.stdlib_module_names == {"padseatd", "dbus_next"}


@pytest.mark.parametrize("program", [ASYNCIO, FRAMES, NO_BUS], ids=["asyncio", "frames", "no bus"])
def test_closing_leaves_no_descriptor_task_or_thread(daemon, program):
    warnings = ("-W", "error::ResourceWarning")
    python(*warnings, "-c", f"{PRELUDE}{program}gc.collect()", daemon.address)
