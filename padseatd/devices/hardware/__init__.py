"""Reaches devices. `backend` is the interface, and `kernel` and `simulated` implement it."""
