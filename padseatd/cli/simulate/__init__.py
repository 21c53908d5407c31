"""`padseatctl simulate`: a private daemon whose pads a person or a script works."""
