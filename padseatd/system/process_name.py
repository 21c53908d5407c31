"""The name that `ps` and `top` show, which would otherwise be "python"."""

from contextlib import suppress


def set_process_name(name: str) -> None:
    with suppress(OSError), open("/proc/self/comm", "w") as file:
        file.write(name)
