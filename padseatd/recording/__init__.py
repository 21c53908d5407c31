"""Recordings: what the pads did and what was asked of the roster, to be run again anywhere."""
