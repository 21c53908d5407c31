"""`notify`: short messages over the game. `words` says what, and `screen` shows it."""
