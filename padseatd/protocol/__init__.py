"""What the daemon and its clients agree on. It uses the standard library alone."""
