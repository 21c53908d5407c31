"""Joins the roster to the devices and the outputs. `app` builds the parts and connects them.

Every change goes through `Dispatcher.run`. The other parts then compare the roster with what they
have made of it (routes, grabs, LEDs, hidden nodes, virtual pads), and mend the difference.
"""
