"""A service desk while it is being set up for one task."""

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.work.data.database import Database, Row, Stored
from pytest_odyssey.work.data.entry import stored_from
from pytest_odyssey.work.data.invention import Inventor
from pytest_odyssey.work.data.population import population
from pytest_odyssey.work.data.schema import table_called
from pytest_odyssey.work.desk import DeskState

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""For codes. They spell no word, and none looks like a digit."""


class World(DeskState):
    def __init__(self, seed: Seed, *labels: object) -> None:
        """The seed's records, a new user to act as, and one of the ten companies. `labels` name the task."""
        self.draw = Draw("work", *labels, seed)
        self.population = population(seed)
        self._taken = set(self.population.taken)
        self.inventor = Inventor(self.draw.fork("records"), self.population.sizes, self._taken)
        database = Database(self.population.database)
        user = database.insert("user", self.inventor.record("user", 1, active="true", locked_out="false"))
        super().__init__(database, user, self.draw.fork("company").choice(material("work/companies.yaml"))["name"])

    def any_row(self, table: str) -> Row:
        return self.draw.choice(self.database.rows(table))

    def invent(self, table: str, /, **values: object) -> Row:
        """A new record with these values, as its form shows them, and plausible ones in its other fields."""
        declared = table_called(table)
        given = {"number": self.database.next_number(table)} if declared.prefix else {}
        record = self.inventor.record(table, 0.85, **given | stored_from(self.database, declared, values))
        return self.database.rows(table, id=self.database.insert(table, record))[0]

    def colleagues(self, count: int) -> list[Row]:
        """New users with different first names, to whom nothing is assigned yet."""
        found: dict[str, Stored] = {}
        while len(found) < count:
            record = self.inventor.record("user", 1, active="true", locked_out="false")
            found.setdefault(record["first_name"], record)
        return [self.database.rows("user", id=self.database.insert("user", each))[0] for each in found.values()]

    def namesake(self, user: Row) -> Row:
        """A new user with the same last name."""
        while (record := self.inventor.record("user", 1, active="true"))["last_name"] != user["last_name"]:
            self._taken.discard(f"{record['first_name']} {record['last_name']}")
        return self.database.rows("user", id=self.database.insert("user", record))[0]

    def hashtag(self) -> str:
        """Marks the records of one job among all the others in their list."""
        return f"#{''.join(self.draw.sample(LETTERS, 3))}{self.draw.integer(10_000, 99_999)}"

    def settle(self) -> Json:
        """End the set-up, and describe the starting state."""
        changes = self.database.changes()
        self.database.settle()
        return {"population": self.population.digest, "company": self.company, "user": self.user, "set_up": changes}
