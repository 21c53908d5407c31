"""Joins the roster to the devices and the outputs. `daemon` assembles the parts.

Every change goes through `Hub.run`. The other parts then compare the roster with what they have
made of it (routes, grabs, LEDs, hidden nodes, virtual pads), and mend the difference.
"""
