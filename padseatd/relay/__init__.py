"""The input path: a small child process that does nothing but forward frames.

It reads device descriptors, decodes them to the standard pad, and writes virtual pads and
streams. Being a process of its own, it never waits for the bus, a probe, the GIL or the garbage
collector. It decides nothing: the daemon hands it descriptors and routes through `link`.

Apart from `link`, nothing here may import more than the standard library's smallest modules.
"""
