"""Man pages and shell completions."""


def files() -> dict[str, str]:
    """The text of each, by the path that it is installed at."""
    return {}
