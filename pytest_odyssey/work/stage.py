"""The `work` fixture is a service desk full of records, which a hand-written test sets up and then inspects."""

from pytest_odyssey.core.task import Spec
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import table_called
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.world import World

MAX_STEPS = 50


class Work(Workstation):
    """A test calls `add` and `start_at` before `agent.solve`, and reads the outcome through the other methods."""

    def __init__(self, observe: str | None = None) -> None:
        self._world = World(0, "stage")
        self._has_begun = False
        super().__init__(self._world, "/", observe)

    def add(self, table: str, /, **values: object) -> Row:
        """Create a record and return it. It does not count in `changed`, even if the agent has already begun."""
        row = super().add(table, **values)
        if self._has_begun:
            self.database.settle_record(table, row["id"])
        return row

    def start_at(self, path: str) -> None:
        """Set the page that the agent sees first, such as `/list/incident`. By default it is the home page."""
        if not path.startswith("/") or path.startswith("//"):
            raise ValueError(f"start_at takes a path of the service desk, such as /list/incident, not {path!r}")
        self.address = path

    def pose(self, request: str) -> Spec:
        """End the set-up, and return the task of carrying out this request."""
        start = {
            "population": self._world.population.digest,
            "set_up": self.database.changes(),
            "address": self.address,
        }
        self.database.settle()
        self._has_begun = True
        return Spec(self.instruction(request), start, (), MAX_STEPS, lambda: self)

    def introduction(self) -> str:
        return f"You are signed in to the service desk of {self.company} as {self.database.name('user', self.user)}."

    def records(self, table: str, /, **wanted: str) -> list[Row]:
        """Return the records that show these values.

        A reference shows as a name, a tick as "true", and a blank as "".
        """
        fields = table_called(table).fields
        if unknown := wanted.keys() - {"id", *fields}:
            raise ValueError(f"{table} has no field {min(unknown)!r}; it has: {', '.join(fields)}")
        rows = self.database.rows(table)
        for name, value in wanted.items():
            rows = [row for row in rows if row[name] == value]
        return rows

    def record(self, table: str, /, **wanted: str) -> Row:
        """Return the one record that shows these values, and fail the test if there are none or several."""
        __tracebackhide__ = True
        rows = self.records(table, **wanted)
        assert len(rows) == 1, f"wanted one record of {table} with {wanted}, found {len(rows)}"
        return rows[0]

    def listed(self, table: str) -> list[Row]:
        """Return the rows on all pages of the table's list, as it was last filtered and sorted."""
        schema = table_called(table)
        return self.last_query(table).select(self.database, schema, schema.fields)

    def changed(self) -> list[str]:
        """Return the records that the agent created, changed or deleted, by names such as "Incident INC0010007"."""
        return [change.describe(self.database) for change in self.database.changes()]

    @property
    def messages(self) -> list[str]:
        """What the agent sent with `send_msg_to_user`, followed by the answer that it returned."""
        return list(self.activity.messages)

    def __repr__(self) -> str:
        return f"<the service desk of {self.company}>"
