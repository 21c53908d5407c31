"""Saved state and recordings. Their schemas stay as released, whatever is renamed inside."""
