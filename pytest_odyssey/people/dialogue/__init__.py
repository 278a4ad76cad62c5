"""The dialogue writer, which spreads what a job needs over five days of chat about other things."""

from pytest_odyssey.people.dialogue.wording import Statement, choose
from pytest_odyssey.people.dialogue.writer import write_history

__all__ = ["Statement", "choose", "write_history"]
