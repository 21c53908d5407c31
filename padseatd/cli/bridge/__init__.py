"""`padseatctl bridge`: the client, as JSON lines for a game in any language."""
