"""The `work` fixture: a service desk full of records, for a hand-written test to add to and to read afterwards."""

from pytest_odyssey.core.task import Spec
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import table_called
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.world import World

MAX_STEPS = 50


class Work(Workstation):
    def __init__(self, observe: str | None = None) -> None:
        self._world = World(0, "stage")
        self._is_posed = False
        super().__init__(self._world, "/", observe)

    def add(self, table: str, /, **values: object) -> Row:
        """Once the agent has begun, such a record is the world's doing, and is not among those `changed`."""
        row = super().add(table, **values)
        if self._is_posed:
            self.database.settle_record(table, row["id"])
        return row

    def start_at(self, path: str) -> None:
        """The page that the agent sees first, such as `/list/incident`. Without this it is the home page."""
        if not path.startswith("/") or path.startswith("//"):
            raise ValueError(f"start_at takes a path of the service desk, such as /list/incident, not {path!r}")
        self.address = path

    def pose(self, request: str) -> Spec:
        start = {
            "population": self._world.population.digest,
            "set_up": self.database.changes(),
            "address": self.address,
        }
        self.database.settle()
        self._is_posed = True
        return Spec(self.instruction(request), start, (), MAX_STEPS, lambda: self)

    def introduction(self) -> str:
        return f"You are signed in to the service desk of {self.company} as {self.database.name('user', self.user)}."

    def records(self, table: str, /, **wanted: str) -> list[Row]:
        """Those that show these values. A reference shows as a name, a tick as "true", and nothing as ""."""
        if unknown := wanted.keys() - {"id", *table_called(table).fields}:
            raise ValueError(f"{table} has no field {min(unknown)!r}; it has: {', '.join(table_called(table).fields)}")
        return [row for row in self.database.rows(table) if wanted.items() <= row.items()]

    def record(self, table: str, /, **wanted: str) -> Row:
        """The one record that shows these values."""
        __tracebackhide__ = True
        found = self.records(table, **wanted)
        assert len(found) == 1, f"wanted one record of {table} with {wanted}, found {len(found)}"
        return found[0]

    def listed(self, table: str) -> list[Row]:
        """The rows of all pages of the list, as it was last filtered and sorted."""
        declared = table_called(table)
        return self.last_query(table).select(self.database, declared, declared.fields)

    def changed(self) -> list[str]:
        """The records created, changed or deleted since `agent.solve` began, such as "Incident INC0010007"."""
        return [change.describe(self.database) for change in self.database.changes()]

    @property
    def messages(self) -> list[str]:
        """What the agent sent with `send_msg_to_user`, and last what it returned."""
        return list(self.activity.messages)

    def __repr__(self) -> str:
        return f"<the service desk of {self.company}>"
