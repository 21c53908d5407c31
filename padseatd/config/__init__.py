"""The config file: its schema, and reading it with errors that a person can act on."""
