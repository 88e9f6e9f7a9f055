"""Notifies listeners when a function is about to be compiled, which can take seconds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


@contextmanager
def on_compile(listener: Callable[[], None]) -> Iterator[None]:
    """Calls `listener` each time that a function is compiled rather than loaded."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce() -> None:
    """Tells the listeners that a function is about to be compiled."""
    for listener in list(_listeners):
        listener()
