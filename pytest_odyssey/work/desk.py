"""One episode's service desk: its records, and what the server and the chat remember. Checks read this alone."""

import copy
import json
from dataclasses import asdict, dataclass, field

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.database import Database, Row
from pytest_odyssey.work.data.entry import Invalid, blank, stored_from
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.data.query import Query
from pytest_odyssey.work.data.schema import table_called, tables


@dataclass
class Activity:
    acting_as: int
    """Who is signed in, or being impersonated."""
    lists: dict[str, str] = field(default_factory=dict)
    """Each user's last filter and sort order in each list, by `USER/TABLE`."""
    pages: list[str] = field(default_factory=list)
    """The address of every page that was served, in order."""
    messages: list[str] = field(default_factory=list)
    """What the agent said in the chat, and last what it returned."""
    infeasible: str | None = None
    """The reason, if it reported that the task cannot be done."""


@dataclass(frozen=True)
class PageVisit:
    """One page, as it was served."""

    address: str
    lists: dict[str, str]
    """What all lists remembered once it had been served."""
    own_list: str | None
    """The key in `lists` of the list that it shows, if it shows one."""


class DeskState:
    def __init__(self, database: Database, user: int, company: str) -> None:
        self.database = database
        self.user = user
        self.company = company
        self.now = str(NOW)
        self.activity = Activity(user)
        self.notice = ""
        """What the next page says at its top."""
        self._visits: list[PageVisit] = []

    @property
    def theme(self) -> dict[str, str]:
        themes: list[dict[str, str]] = material("work/companies.yaml")
        return next(each for each in themes if each["name"] == self.company)

    def instruction(self, request: str) -> str:
        name = self.database.name("user", self.user)
        return (
            f"You are signed in to the service desk of {self.company} as {name}. Today is {self.now[:10]}.\n\n{request}"
        )

    def add(self, table: str, /, **values: object) -> Row:
        """A new record, from values as its form shows them. Other fields get their defaults."""
        declared = table_called(table)
        record = blank(self.database, declared, self.user, self.now) | stored_from(self.database, declared, values)
        if missing := [
            name for name in declared.stored if declared.fields[name].is_required(record) and not record[name]
        ]:
            raise Invalid(f"A new {table} needs {' and '.join(missing)}, or its form could not be saved.")
        return self.database.rows(table, id=self.database.insert(table, record))[0]

    def last_query(self, table: str, user: int | None = None) -> Query:
        """Of the episode's own user, unless another is named."""
        return Query.parse(tables()[table], self.activity.lists.get(f"{user or self.user}/{table}", ""))

    def remember(self, table: str, query: Query) -> None:
        self.activity.lists[self._list_key(table)] = str(query)

    def visit(self, address: str, listed: str | None = None) -> int:
        """Note that a page was served, which may be the list of a table. Return the number of the visit."""
        self.activity.pages.append(address)
        own_list = self._list_key(listed) if listed else None
        self._visits.append(PageVisit(address, dict(self.activity.lists), own_list))
        return len(self._visits) - 1

    def retrace(self, left: int, reached: int) -> None:
        """The browser went through its history, from one visit to another.

        The lists that it only passed on the way keep the filter and sort order that they had.
        """
        if not {left, reached} <= set(range(len(self._visits))):
            return
        visit = self._visits[reached]
        self.activity.lists = dict(self._visits[left].lists)
        if visit.own_list:
            self.activity.lists[visit.own_list] = visit.lists[visit.own_list]
        if self.activity.pages[-1] != visit.address:  # the browser showed it from its cache
            self.activity.pages.append(visit.address)

    def report_infeasible(self, reason: str) -> None:
        if not reason.strip():
            raise ActionError("Say why it cannot be done. Nothing was reported, and the task goes on.")
        self.activity.infeasible = reason

    def copy(self) -> "DeskState":
        twin = DeskState(Database(self.database), self.user, self.company)
        twin.activity = copy.deepcopy(self.activity)
        return twin

    def save(self) -> bytes:
        """What differs from the starting state."""
        records = [[change.table, change.id, change.after] for change in self.database.changes()]
        return json.dumps({"records": records, "activity": asdict(self.activity)}).encode()

    def load(self, saved: bytes) -> None:
        state = json.loads(saved)
        for change in self.database.changes():
            self.database.put(change.table, change.id, change.before)
        for table, id, record in state["records"]:
            self.database.put(table, id, record)
        self.activity = Activity(**state["activity"])

    def _list_key(self, table: str) -> str:
        return f"{self.activity.acting_as}/{table}"
