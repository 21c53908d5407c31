"""The D-Bus transport, for the daemon and its clients. Only `wire` uses dbus-next."""

import typing
from importlib import import_module

# dbus-next imports a decorator that Python 3.15 has removed. It only told type checkers to look
# away, so one that does nothing is lent for the time of the import.
if not hasattr(typing, "no_type_check_decorator"):
    vars(typing)["no_type_check_decorator"] = lambda decorator: decorator
    try:
        import_module("dbus_next")
    finally:
        del vars(typing)["no_type_check_decorator"]
