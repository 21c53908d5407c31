"""systemd, the journal and the root helper."""
