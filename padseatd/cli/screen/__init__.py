"""`padseatctl screen`: the controllers screen.

The `jobs` take presses from the `stage`, call the daemon, and say what is to be seen as a `Page`.
Only `drawing` turns a page into pixels, and only it loads pygame.
"""
