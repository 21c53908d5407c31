"""Joins the roster to the devices and the outputs. `app` builds the components and connects them.

Every change goes through `Dispatcher.run`, and is followed by the fan-out in `app`. There each
component compares the roster with what it has made of it (routes, grabs, LEDs, hidden nodes,
virtual pads), and mends the difference.
"""
