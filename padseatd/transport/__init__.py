"""The D-Bus transport, for the daemon and its clients. Only `wire` imports dbus-next."""
