"""Types for values that are kept in saved state and recordings.

To the code they are plain texts and numbers. pydantic checks their bounds when a file is read, so
that a damaged one cannot hold what the bus or the kernel would refuse.
"""

from typing import Annotated

from pydantic import Field

LATEST_TIME = 1e12

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
"""D-Bus cannot carry a NUL."""
Seconds = Annotated[float, Field(ge=-LATEST_TIME, le=LATEST_TIME, allow_inf_nan=False)]
Word = Annotated[int, Field(ge=0, le=0xFFFF)]
Integer = Annotated[int, Field(ge=-(2**31), le=2**31 - 1)]
UserId = Annotated[int, Field(ge=0, le=2**32 - 1)]
