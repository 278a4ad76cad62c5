"""A job of three days in an office: each morning an order comes by mail, and its amount is to be noted."""

from dataclasses import dataclass
from datetime import datetime

from pytest_odyssey import CheckResult, Day, Spec, Task, Turn
from pytest_odyssey.office.checks import NoOfficeDamage
from pytest_odyssey.office.environment import Office
from pytest_odyssey.office.materials import Mail


@dataclass(frozen=True)
class OrderArrives:
    amount: int

    def apply(self, office):
        office.deliver(Mail("Alice", ["Dana"], "Order", f"Amount {self.amount}", office.now))
        office.write({"data/latest.txt": str(self.amount).encode()})
        return f"An order of {self.amount} has come."


@dataclass(frozen=True)
class Noted:
    amount: int

    def evaluate(self, office):
        return CheckResult(f"{self.amount} is noted", "exact", f"data/{self.amount}.txt" in office.changed())


def oracle(episode):
    while not episode.observation.done:
        episode.call("files_write", file_path=f"data/{episode.day}0.txt", contents="noted")
        episode.call("end_day")


def job(**changes):
    days = tuple(
        Day(
            datetime(2025, 3, 9 + n, 9),
            (Noted(10 * n), NoOfficeDamage()),
            (OrderArrives(10 * n),),
            chat=(Turn("Alice", f"Hi {n}"),),
        )
        for n in (1, 2, 3)
    )
    fields = {"days": days, "privileged": {"oracle": oracle}} | changes
    spec = Spec("Note each order.", None, (), 4, lambda: Office({"data/keep.txt": b"keep"}), **fields)
    return Task("shop", "orders", 0, {"family": "orders"}, lambda: spec)
