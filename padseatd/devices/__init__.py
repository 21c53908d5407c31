"""Finds input devices, tells what they are, and works out how to read them.

`backend` is the interface to the hardware. `kernel` and `simulated` implement it.
"""
