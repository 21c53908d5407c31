"""`padseatctl map`: asks for each control of a pad, and writes a line in SDL's format."""
