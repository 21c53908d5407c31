"""How the kernel numbers its ioctl requests."""

import os

# These architectures give the direction three bits, and other values.
_WIDE = os.uname().machine.startswith(("ppc", "mips", "sparc"))
NONE, READ, WRITE = (1, 2, 4) if _WIDE else (0, 2, 1)


def request(direction: int, letter: str, number: int, size: int = 0) -> int:
    return direction << (29 if _WIDE else 30) | size << 16 | ord(letter) << 8 | number
