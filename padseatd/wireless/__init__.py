"""Bluetooth pads, through BlueZ: switching them off, and pairing new ones."""
