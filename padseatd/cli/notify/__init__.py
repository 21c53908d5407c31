"""`notify`: short messages over the game. `words` says what, and `popup` shows it."""
