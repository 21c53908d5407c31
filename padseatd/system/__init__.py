"""systemd, the journal, the root helper that hides pads, and installation."""
