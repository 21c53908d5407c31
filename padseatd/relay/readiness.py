"""Waiting on descriptors. poll wakes sooner than epoll, but its cost grows with each one."""

import select

BATCH = 16


class Readiness:
    """The few urgent descriptors are polled themselves, and all others through one epoll."""

    def __init__(self) -> None:
        self._others = select.epoll()
        self._urgent: set[int] = set()
        self._poll = select.poll()
        self._poll.register(self._others, select.POLLIN)
        self.wait = self._poll.poll
        """Returns the urgent descriptors that are ready, and one more if any other is."""

    def add(self, fd: int, events: int = select.EPOLLIN) -> None:
        self._others.register(fd, events)

    def modify(self, fd: int, events: int) -> None:
        self._others.modify(fd, events)

    def remove(self, fd: int) -> None:
        self.set_urgent(fd, False)
        self._others.unregister(fd)

    def set_urgent(self, fd: int, urgent: bool) -> None:
        if urgent and fd not in self._urgent:
            self._urgent.add(fd)
            self._others.unregister(fd)
            self._poll.register(fd, select.POLLIN)
        elif not urgent and fd in self._urgent:
            self._urgent.remove(fd)
            self._poll.unregister(fd)
            self.add(fd)

    def ready(self) -> dict[int, int]:
        """Return some of the other ready descriptors, and all urgent ones ready before them."""
        others = dict(self._others.poll(0, BATCH))
        return {fd: events for fd, events in self.wait(0) if fd in self._urgent} | others
