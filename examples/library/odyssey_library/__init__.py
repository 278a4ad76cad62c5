"""A lending library as an environment, with a suite of tasks in it. It uses only pytest-odyssey's public names."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest_odyssey as odyssey

MEMBERS = ("Ana", "Ben", "Cleo", "Dev")


@odyssey.tool
def list_loans(library: "Library") -> str:
    """List every loan, with its member and the days until it is due."""
    return "\n".join(f"{book}: {member}, due in {days} days" for book, (member, days) in library.loans.items())


@odyssey.tool
def renew(library: "Library", book: str) -> str:
    """Renew one loan, so that it is due in 21 days."""
    if book not in library.loans:
        raise odyssey.ActionError(f"{book} is not on loan. list_loans shows what is.")
    library.loans[book] = [library.loans[book][0], 21]
    return f"{book} is renewed."


class Library:
    tools = (list_loans, renew)
    advice = "A loan that is due in a negative number of days is overdue."

    def __init__(self, loans):
        self.loans = {book: list(loan) for book, loan in loans.items()}

    def opening(self):
        return odyssey.Observation(f"The library has {len(self.loans)} books on loan.")

    # With these two, a stored run can be graded again.

    def snapshot(self):
        return {"loans.json": json.dumps(self.loans).encode()}

    def restore(self, snapshot):
        self.loans = json.loads(snapshot["loans.json"])


@dataclass(frozen=True)
class Renewed:
    tag = "Renewed"
    book: str

    def evaluate(self, library):
        days = library.loans[self.book][1]
        problem = "" if days == 21 else f"wanted it due in 21 days, found {days}"
        return odyssey.CheckResult(f"{self.book} is renewed", "exact", not problem, problem)


@dataclass(frozen=True)
class Untouched:
    tag = "Untouched"
    is_damage = True
    loans: dict

    def evaluate(self, library):
        changed = [book for book, loan in self.loans.items() if library.loans[book] != loan]
        return odyssey.CheckResult("no other loan is changed", "exact", not changed, ", ".join(changed))


def renewal(member, size, seed):
    draw = odyssey.Draw("library", member, seed)
    loans = {f"B-{100 + number}": [draw.choice(MEMBERS), draw.integer(-9, 14)] for number in range(size)}
    for book in draw.sample(list(loans), 2):
        loans[book] = [member, draw.integer(-9, -1)]
    overdue = [book for book, (who, days) in loans.items() if who == member and days < 0]
    others = {book: loan for book, loan in loans.items() if book not in overdue}
    return odyssey.Spec(
        instruction=f"Renew every overdue loan of {member}'s, and no other.",
        world=loans,
        checks=(*map(Renewed, overdue), Untouched(others)),
        max_steps=size + 5,
        boot=partial(Library, loans),
        privileged={"oracle": partial(renew_all, overdue), "cheat:everything": partial(renew_all, loans)},
    )


def renew_all(books, episode):
    for book in books:
        episode.call("renew", book=book)


@odyssey.hookimpl
def odyssey_suites():
    return [Path(__file__).with_name("library")]


@odyssey.hookimpl
def odyssey_options():
    return {"library_size": "how many books are on loan (default: 12)"}


@odyssey.hookimpl
def odyssey_tasks(suite, options):
    if suite.source != "library":
        return None
    size = options.own.get("library_size", "12")
    if not size.isdecimal() or int(size) < 4:
        raise odyssey.OdysseyError(f"library_size={size}: wanted a whole number from 4")
    return [
        odyssey.Task(
            suite.name,
            f"renew-{member.lower()}",
            options.seed,
            {"family": "renew"},
            partial(renewal, member, int(size), options.seed),
        )
        for member in MEMBERS
    ]
