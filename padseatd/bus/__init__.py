"""The daemon on D-Bus.

A method parses, authorises, acts on the daemon and replies. The objects and their properties
are derived from the roster's snapshot, so they cannot disagree with it.
"""
