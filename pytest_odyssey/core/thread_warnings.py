"""Ignoring a library's warnings on one thread, while other episodes run on others.

`warnings.catch_warnings` swaps the filters of the whole process, so two threads that use it undo each other's.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_quiet = ContextVar("is_quiet", default=False)


class _MatchesWhileQuiet(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_quiet.get()


class _AnyWarning(Warning, metaclass=_MatchesWhileQuiet):
    """As a filter's category, it stands for every warning inside `ignoring_warnings`, and for none outside."""


@contextmanager
def ignoring_warnings() -> Iterator[None]:
    warnings.simplefilter("ignore", _AnyWarning)  # moves it ahead of any that were added since, such as -W error's
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)
