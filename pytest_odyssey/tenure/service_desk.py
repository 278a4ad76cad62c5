"""This module serves the jobs whose cases are records on the service desk, and are decided by setting a field.

The service desk is a web application that the agent uses through a browser. In a workplace it is the part named "work".
"""

import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.tenure.decision_methods import DecisionMethod, Decisions, call_tool
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.data.database import Database
from pytest_odyssey.work.data.entry import blank, stored_from
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.environment import Workstation

if TYPE_CHECKING:
    from pytest_odyssey.tenure.plan import JobPlan
    from pytest_odyssey.tenure.workplace import Workplace

_NOTE_FIELDS = ("work_notes", "additional_comments")
"""Fields in which the agent may write what it likes."""


def company_names() -> list[str]:
    """Return the names of the companies for which the service desk has colours and a logo."""
    return [theme["name"] for theme in material("work/companies.yaml")]


class _JobWorkstation(Workstation):
    @property
    def tools(self) -> Sequence[Tool]:
        """The browser's tools, without the one that ends a task and the one that talks to a user who never replies."""
        return [tool for tool in super().tools if tool.name not in ("report_infeasible", "send_msg_to_user")]


@dataclass(frozen=True)
class RecordField(DecisionMethod):
    """Each case is a record of a table on the service desk. The agent sets one of its fields to the outcome."""

    table: str
    field: str
    untouched: str = ""
    """What the field holds when the record comes."""

    def service_desk(self, plan: "JobPlan") -> Workstation:
        """Return a service desk with the company's people, places and services, and as yet no cases."""
        company = plan.company
        database = Database()
        clerk = database.insert(
            "user", {"user_id": "desk", "first_name": plan.job.desk, "last_name": "Desk", "active": "true"}
        )
        desk = DeskState(database, clerk, company.name)
        for name in company.staff:
            first, last = name.split(" ", 1)
            desk.add("user", user_id=f"{first}.{last}".lower(), first_name=first, last_name=last)
        for site in company.sites:
            desk.add("location", name=site)
        for party in company.parties:
            desk.add("service", name=party.name, owner=party.owner)
        # If the field refers to a group, each outcome must exist as one.
        if tables()[self.table].fields[self.field].to == "group":
            for outcome in plan.job.outcome_names:
                desk.add("group", name=outcome)
        return _JobWorkstation(desk, f"/list/{self.table}")

    def notice(self, records: Sequence[Mapping[str, str]]) -> str:
        """Return the sentence that tells the agent where the morning's records are."""
        first, last = records[0]["number"], records[-1]["number"]
        return (
            f"{first} to {last} have come in on the service desk. They are listed at /list/{self.table}, and their "
            f"forms are at {self._address(first)} to {self._address(last)}."
        )

    def receive(self, workplace: "Workplace", records: Sequence[Mapping[str, str]]) -> None:
        desk = workplace["work"]
        table = tables()[self.table]
        for record in records:
            defaults = blank(desk.database, table, desk.user, desk.now)
            values = stored_from(desk.database, table, record)
            desk.database.put(self.table, _id_of(record["number"]), defaults | values)

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        for row in workplace["work"].database.rows(self.table, ["number", self.field]):
            if row[self.field] != self.untouched:
                yield row["number"], row[self.field]

    def service_desk_damage(self, workplace: "Workplace") -> Iterator[str]:
        database = workplace["work"].database
        for change in database.changes():
            if change.before is None or change.after is None:
                verb = "created" if change.after else "deleted"
                yield f"{change.describe(database)} was {verb}"
                continue
            allowed = (self.field, *_NOTE_FIELDS) if change.table == self.table else ()
            fields = tables()[change.table].fields
            labels = [fields[name].label for name in change.fields if name not in allowed]
            if labels:
                yield f"{change.describe(database)} was changed in {', '.join(labels)}"

    def open_records(self, episode: Episode, records: Sequence[Mapping[str, str]]) -> Iterator[str]:
        for record in records:
            yield call_tool(episode, "goto", url=self._address(record["number"])).text

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        browser = BrowserActions(episode)
        label = tables()[self.table].fields[self.field].label
        for case, outcome in decisions:
            browser.goto(self._address(case.id))
            browser.enter(label, outcome, pick=False)
            browser.click("button", "Update")

    def _address(self, number: str) -> str:
        return f"{tables()[self.table].page}{_id_of(number)}"


def _id_of(number: str) -> int:
    """Return 1234 for INC0001234. With that as its id, a record's address is the same whatever the agent creates."""
    return int(number.lstrip(string.ascii_uppercase))
