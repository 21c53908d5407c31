"""A console's controller handling for a Linux couch PC. Games import `padseatd.client`."""

__version__ = "1.2.0"
