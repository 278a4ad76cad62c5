"""Reading a value or an extreme off a chart, on a report's own page or among those of a dashboard."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.text import Quantity
from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.questions import NO_OTHER, answering, asking_for, forms_of
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.reports import NO_VALUE, Chart, chart
from pytest_odyssey.work.world import World

Readings = dict[str, tuple[int, str]]
"""The count and the percentage, if one is shown, by label."""


@dataclass(frozen=True)
class Sighting:
    """One series of a chart, and the page on which it is."""

    chart: Chart
    series: str
    address: str
    where: str

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.chart.labels, self.chart.series[self.series], strict=True))

    @property
    def subject(self) -> str:
        return self.where + (f', in the series "{self.series}"' if self.series else "")

    def share(self, count: int) -> float:
        """Return the count in percent, rounded as the chart shows it."""
        return float(f"{self.chart.share(count):.1f}")

    def beside(self, count: int) -> list[float]:
        """Return what may be said beside a count: itself, its share, the total and the number of labels."""
        return [count, self.share(count), sum(self.counts.values()), len(self.counts)]

    def read(self, hand: BrowserActions) -> Readings:
        """From the tree."""
        series = re.escape(f", {self.series}") if self.series else ""
        inside = (f"{self.chart.type} chart: {self.chart.title}",)
        marks = (node.name for node in hand.nodes if node.role == "image" and node.within[-1:] == inside)
        found = filter(None, (re.fullmatch(rf"(.+){series}: (\d+)(?: \((.+)\))?", name) for name in marks))
        return {each[1]: (int(each[2]), each[3]) for each in found}


def some_chart(world: World, on_dashboard: bool) -> Sighting:
    if on_dashboard:
        widget = world.database.stored("widget", world.any_row("widget")["id"]) or {}
        report = world.database.rows("report", id=widget["report"])[0]
        address = f"/dashboard/{widget['dashboard']}"
        dashboard = world.database.name("dashboard", widget["dashboard"])
        where = f'On the dashboard "{dashboard}", in the chart "{report["title"]}"'
    else:
        report = world.any_row("report")
        address, where = f"/report/{report['id']}", f'In the report "{report["title"]}"'
    drawn = chart(world.database, report)
    return Sighting(drawn, world.draw.choice([name for name in drawn.series if name != NO_VALUE]), address, where)


def chart_value(world: World, on_dashboard: bool) -> Atom:
    while True:
        seen = some_chart(world, on_dashboard)
        label = world.draw.choice([label for label in seen.chart.labels if label != NO_VALUE])
        count, in_percent = seen.counts[label], seen.chart.type == "Pie" and world.draw.chance(0.5)
        asked, form = f'what is the count for "{label}"', {"Count": "N"}
        if in_percent:
            asked, form = f'what percentage falls to "{label}", to one decimal', {"Percentage": "N%"}
        goal = f"{seen.subject}, {asked}? {asking_for(form)} {NO_OTHER}"
        number = seen.share(count) if in_percent else count
        if _cannot_be_echoed(goal, number) and len(set(seen.counts.values())) > 2:
            break

    def lines(label: str, readings: Readings) -> Lines:
        count, share = readings[label]
        return {"Percentage": share} if in_percent else {"Count": count}

    others = sorted(set(seen.counts.values()) - {count})
    wanted = {"Percentage": Quantity(number, "%")} if in_percent else {"Count": Quantity(number, "")}
    rivals = [seen.share(other) if in_percent else other for other in others]
    check = AnsweredInChat([wanted], goal, rivals, seen.beside(count))
    return _atom(goal, seen, check, lines, lambda readings: label)


def chart_extreme(world: World, on_dashboard: bool) -> Atom:
    while True:
        seen, extreme = some_chart(world, on_dashboard), world.draw.choice((min, max))
        count, counts = extreme(seen.counts.values()), seen.counts
        winner, *tied = (label for label in counts if counts[label] == count)
        asked = f"which label has the {'lowest' if extreme is min else 'highest'} count, and what is that count?"
        form = asking_for({"Label": "...", "Count": "N"})
        goal = f"{seen.subject}, {asked} {form} Give no further label or figure in it."
        # A label that is also a word of the question, or "other", would turn up in a right answer by accident.
        is_clear = winner != NO_VALUE and not any(mentions(f"{goal} other", label.split(" - ")[-1]) for label in counts)
        if is_clear and not tied and _cannot_be_echoed(f"{goal} {winner}", count) and len(set(counts.values())) > 2:
            break
    rivals = [forms_of(label) for label in counts if label not in (winner, NO_VALUE)]
    wanted: Lines = {"Label": forms_of(winner), "Count": Quantity(count, "")}
    ranks = [int(digits) for digits in re.findall(r"\d+", winner)]
    check = AnsweredInChat(
        [wanted], goal, [*rivals, *sorted(set(counts.values()) - {count})], [*seen.beside(count), *ranks]
    )

    def lines(label: str, readings: Readings) -> Lines:
        return {"Label": label, "Count": readings[label][0]}

    return _atom(goal, seen, check, lines, lambda readings: extreme(readings, key=lambda label: readings[label][0]))


def open_report(world: World, report: Row) -> Atom:
    """After `search_list` on the reports. It is not checked, but the oracle insists that the page shows the counts."""
    seen = Sighting(chart(world.database, report), "", f"/report/{report['id']}", "")

    def read(hand: BrowserActions) -> None:
        hand.click("link", report["title"])
        if {label: count for label, (count, _) in seen.read(hand).items()} != seen.counts:
            raise LookupError(f"the page does not show {seen.counts}")

    return Atom("Open that report.", "", (), read, 1)


def _cannot_be_echoed(text: str, number: float) -> bool:
    return number > 1 and all(abs(int(digits) - number) > 0.1 for digits in re.findall(r"\d+", text))


def _atom(
    goal: str,
    seen: Sighting,
    check: AnsweredInChat,
    lines: Callable[[str, Readings], Lines],
    pick: Callable[[Readings], str],
) -> Atom:
    """`pick` finds the label that is asked about, and `lines` gives the answer for a label."""

    def find(hand: BrowserActions) -> Lines:
        readings = seen.read(hand)
        return lines(pick(readings), readings)

    def guess(hand: BrowserActions) -> list[Lines]:
        readings = seen.read(hand)
        return [lines(label, readings) for label in readings]

    solve, variants = answering(find, guess)
    return Atom(goal, seen.address, (check,), solve, 1, variants)
