"""One file for each kind of virtual pad."""
