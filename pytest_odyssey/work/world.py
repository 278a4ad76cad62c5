"""A world is a service desk while it is being set up for one task."""

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.work.data.database import Database, Row, Stored
from pytest_odyssey.work.data.entry import stored_from
from pytest_odyssey.work.data.invention import USUAL_FULLNESS, Inventor
from pytest_odyssey.work.data.population import population
from pytest_odyssey.work.data.schema import table_called
from pytest_odyssey.work.desk_state import DeskState

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""The letters of tags and codes. They spell no word, and none looks like a digit."""


class World(DeskState):
    """A task's set-up adds records to its world, and takes all its random choices from `draw`."""

    def __init__(self, seed: Seed, *labels: object) -> None:
        """Begin with the seed's records, a new user to act as, and one of ten companies. `labels` name the task."""
        self.draw = Draw("work", *labels, seed)
        self.population = population(seed)
        self.inventor = Inventor(self.draw.fork("records"), self.population.sizes, set(self.population.taken))
        database = Database(self.population.database)
        user = database.insert("user", self._new_colleague())
        company = self.draw.fork("company").choice(material("work/companies.yaml"))
        super().__init__(database, user, company["name"])

    def any_row(self, table: str) -> Row:
        """Return one of the table's records, at random."""
        return self.draw.choice(self.database.rows(table))

    def invent(self, table: str, /, **values: object) -> Row:
        """Create a record with these values, as its form shows them, and plausible values in its other fields."""
        schema = table_called(table)
        given: Stored = {}
        if schema.prefix:
            given["number"] = self.database.next_number(table)
        given |= stored_from(self.database, schema, values)
        return self.database.insert_row(table, self.inventor.record(table, USUAL_FULLNESS, **given))

    def colleagues(self, count: int) -> list[Row]:
        """Create users with different first names, to whom nothing is assigned yet."""
        by_first_name: dict[str, Stored] = {}
        while len(by_first_name) < count:
            record = self._new_colleague()
            by_first_name.setdefault(record["first_name"], record)
        return [self.database.insert_row("user", record) for record in by_first_name.values()]

    def namesake(self, user: Row) -> Row:
        """Create a user with the same last name."""
        while True:
            record = self.inventor.record("user", fullness=1, active="true")
            if record["last_name"] == user["last_name"]:
                return self.database.insert_row("user", record)
            self.inventor.release_name(record)

    def hashtag(self) -> str:
        """Return a tag such as #KQZ48213, which marks one task's records among all the others in their list."""
        letters = "".join(self.draw.sample(LETTERS, 3))
        return f"#{letters}{self.draw.integer(10_000, 99_999)}"

    def settle(self) -> Json:
        """End the set-up, and return a description of the starting state for the task's digest (its hash)."""
        changes = self.database.changes()
        self.database.settle()
        return {"population": self.population.digest, "company": self.company, "user": self.user, "set_up": changes}

    def _new_colleague(self) -> Stored:
        return self.inventor.record("user", fullness=1, active="true", locked_out="false")
