"""The state of one episode's service desk: its records, and what the server and the chat remember.

The checks read this and nothing else, so an end state can be graded without a browser.
"""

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
    """This is what the agent has done, apart from changing records."""

    acting_as: int
    """The id of the user who is signed in, or who is being impersonated."""
    lists: dict[str, str] = field(default_factory=dict)
    """Each user's last filter and sort order in each list, by `USER/TABLE`."""
    pages: list[str] = field(default_factory=list)
    """The address of every page that was served, in order."""
    messages: list[str] = field(default_factory=list)
    """What the agent said in the chat, followed by the answer that it returned."""
    infeasible: str | None = None
    """The reason, if it reported that the task cannot be done."""


@dataclass(frozen=True)
class PageVisit:
    """A visit is one page that was served. It is kept so that Back and Forward can be accounted for."""

    address: str
    lists: dict[str, str]
    """A copy of `Activity.lists` from just after the page was served."""
    own_list: str | None
    """If the page is a list, its key in `lists`."""


class DeskState:
    """This holds everything about a service desk that the web application changes and the checks read."""

    def __init__(self, database: Database, user: int, company: str) -> None:
        self.database = database
        self.user = user
        """The id of the user as whom the agent is signed in at the start."""
        self.company = company
        self.now = str(NOW)
        self.activity = Activity(user)
        self.notice = ""
        """A message for the top of the next page, such as "Incident INC0010007 was updated."."""
        self._visits: list[PageVisit] = []

    @property
    def theme(self) -> dict[str, str]:
        """The company's colours and logo."""
        themes = {theme["name"]: theme for theme in material("work/companies.yaml")}
        return dict(themes[self.company])

    @property
    def today(self) -> str:
        """The date of `now`, as YYYY-MM-DD."""
        date, _, _ = self.now.partition(" ")
        return date

    def instruction(self, request: str) -> str:
        """Return what the agent is told: where, who and when it is, and then the request."""
        name = self.database.name("user", self.user)
        return f"You are signed in to the service desk of {self.company} as {name}. Today is {self.today}.\n\n{request}"

    def add(self, table: str, /, **values: object) -> Row:
        """Create a record from values as its form shows them, and return it. Other fields get their defaults."""
        schema = table_called(table)
        record = blank(self.database, schema, self.user, self.now) | stored_from(self.database, schema, values)
        missing = [name for name in schema.stored if schema.fields[name].is_required(record) and not record[name]]
        if missing:
            raise Invalid(f"A new {table} needs {' and '.join(missing)}, or its form could not be saved.")
        return self.database.insert_row(table, record)

    def last_query(self, table: str, user: int | None = None) -> Query:
        """Return how a user last filtered and sorted the table's list. By default it is the episode's own user."""
        return Query.parse(tables()[table], self.activity.lists.get(f"{user or self.user}/{table}", ""))

    def remember(self, table: str, query: Query) -> None:
        """Note that the acting user has filtered and sorted the table's list in this way."""
        self.activity.lists[self._list_key(table)] = str(query)

    def visit(self, address: str, listed: str | None = None) -> int:
        """Note that a page was served, and return the number of the visit. For a list, `listed` is its table."""
        self.activity.pages.append(address)
        own_list = self._list_key(listed) if listed else None
        self._visits.append(PageVisit(address, dict(self.activity.lists), own_list))
        return len(self._visits) - 1

    def retrace(self, left: int, reached: int) -> None:
        """Account for a move through the browser's history, given the numbers of the visits at its two ends.

        Going back past an earlier, unfiltered page of a list must not wipe the list's filter. So the lists go back to
        how they were when the move began, and only a list on which it ends takes that page's filter and sort order.
        """
        known_visits = range(len(self._visits))
        if left not in known_visits or reached not in known_visits:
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
        duplicate = DeskState(Database(self.database), self.user, self.company)
        duplicate.activity = copy.deepcopy(self.activity)
        return duplicate

    def save(self) -> bytes:
        """Return, as JSON, all that differs from the starting state."""
        records = [[change.table, change.id, change.after] for change in self.database.changes()]
        return json.dumps({"records": records, "activity": asdict(self.activity)}).encode()

    def load(self, saved: bytes) -> None:
        """Go back to the starting state, and then apply what `save` returned."""
        state = json.loads(saved)
        for change in self.database.changes():
            self.database.put(change.table, change.id, change.before)
        for table, id, record in state["records"]:
            self.database.put(table, id, record)
        self.activity = Activity(**state["activity"])

    def _list_key(self, table: str) -> str:
        return f"{self.activity.acting_as}/{table}"
