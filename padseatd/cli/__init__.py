"""padseatctl. It reaches the daemon through the public client, like any game."""
