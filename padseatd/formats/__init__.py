"""Saved state and recordings. pydantic reads and writes them by the classes that they hold."""
