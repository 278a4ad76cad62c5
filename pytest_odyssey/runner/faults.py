"""Code that only describes an episode, such as a view or a metric, may raise. That must not change the verdict."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_odyssey.core.plain_data import shorten

_MOST_KEPT = 10


class Faults:
    """This catches exceptions that must not end an episode, and keeps a line about each for its result."""

    def __init__(self) -> None:
        self.noted: list[str] = []
        """A line for each different fault."""

    def note(self, text: str) -> None:
        if text not in self.noted and len(self.noted) < _MOST_KEPT:
            self.noted.append(text)

    @contextmanager
    def contained(self, what: str) -> Iterator[None]:
        """If the block raises, note that `what` failed and where, and go on after the block."""
        try:
            yield
        except (Exception, SystemExit) as error:
            last_frame = traceback.extract_tb(error.__traceback__)[-1]
            exception_text = traceback.format_exception_only(error)[0]
            cause = shorten(" ".join(exception_text.split()), 300)
            self.note(f"{what} failed: {cause} ({Path(last_frame.filename).name}, line {last_frame.lineno})")
