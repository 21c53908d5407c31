"""ioctl request numbers.

python-evdev's wrappers hold the GIL while the kernel blocks, cannot choose a clock or adopt a
descriptor, and fail on a name that is not UTF-8. So we take its constants and structures, and
make the calls through `fcntl`.
"""

import platform

# These architectures give the direction three bits, and other values.
_WIDE = platform.machine().startswith(("ppc", "mips", "sparc"))
NONE, READ, WRITE = (1, 2, 4) if _WIDE else (0, 2, 1)


def request(direction: int, letter: str, number: int, size: int = 0) -> int:
    return direction << (29 if _WIDE else 30) | size << 16 | ord(letter) << 8 | number
