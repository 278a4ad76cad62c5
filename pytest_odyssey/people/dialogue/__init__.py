"""The dialogue writer, which spreads what a job needs over days of chat about other things."""

from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.side_projects import side_projects
from pytest_odyssey.people.dialogue.voice import Role, roles
from pytest_odyssey.people.dialogue.wording import Statement, choose
from pytest_odyssey.people.dialogue.writer import History, write_history

__all__ = ["History", "Matter", "Role", "Statement", "choose", "roles", "side_projects", "write_history"]
