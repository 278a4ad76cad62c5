"""Writes a task's chat history, in which the facts that the job needs are spread among talk of other things.

A `Matter` is a piece of work that the user talks about, with their statements on it. The input is one matter for the
job and a supply of others. Each goes through three stages:

1. `planning` turns its statements into remarks, adds changes of mind, and gives each remark a day.
2. `thread` words the remarks as turns of the user and the assistant, with phrases from a `voice`.
3. `writer` interleaves the threads of all the matters, and records where each of the job's facts was said.
"""

from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.side_projects import side_projects
from pytest_odyssey.people.dialogue.voice import Role, roles
from pytest_odyssey.people.dialogue.wording import Statement, choose
from pytest_odyssey.people.dialogue.writer import History, write_history

__all__ = ["History", "Matter", "Role", "Statement", "choose", "roles", "side_projects", "write_history"]
