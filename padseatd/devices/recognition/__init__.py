"""Tells what a node is, which pad it belongs to, and whether we manage it."""
