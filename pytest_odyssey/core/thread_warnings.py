"""`ignoring_warnings` silences a library on one thread, while other episodes run on other threads.

`warnings.catch_warnings` cannot do that: it swaps the filters of the whole process, so two threads that use it undo
each other's. Here one filter stays in place, and matches only on a thread that has asked for it.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_ignoring = ContextVar("is_ignoring", default=False)


class _MatchesWhileIgnoring(type):
    """A filter applies if a warning's category is a subclass of the filter's. This metaclass answers that test."""

    def __subclasscheck__(cls, category: type) -> bool:
        return _is_ignoring.get()


class _AnyWarning(Warning, metaclass=_MatchesWhileIgnoring):
    """As a filter's category, this stands for every warning inside `ignoring_warnings`, and for none outside."""


@contextmanager
def ignoring_warnings() -> Iterator[None]:
    """Ignore every warning that this thread raises inside the block."""
    # Adding the filter again moves it ahead of any that were added since, such as that of `-W error`.
    warnings.simplefilter("ignore", _AnyWarning)
    token = _is_ignoring.set(True)
    try:
        yield
    finally:
        _is_ignoring.reset(token)
