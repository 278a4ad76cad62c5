"""These atoms ask for a value or an extreme from a chart, on a report's own page or on a dashboard.

An atom is one small job on the service desk, with its checks and the scripts that do it. The rivals of an answer are
the wrong ones that the chart offers, and its asides are true figures that may stand beside it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.text import Quantity
from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.questions import answering, asking_for, forms_of
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.reports import NO_VALUE, Chart, chart
from pytest_odyssey.work.world import World

_LEAST_DISTINCT_COUNTS = 3
"""A chart with fewer different counts would be too easy to guess at."""


class _Reading(NamedTuple):
    """What the page says of one label."""

    label: str
    amount: int
    percentage: str
    """Such as "27.1%". Only a pie shows it, so in other charts it is empty."""


_Readings = dict[str, _Reading]


@dataclass(frozen=True)
class ChartSeries:
    """This is one series of a chart, together with the page that shows it."""

    chart: Chart
    name: str
    """It is empty if the chart has only this series."""
    address: str
    where: str
    """The words with which a question points to the chart."""

    @property
    def counts(self) -> dict[str, int]:
        """The count for each label."""
        return dict(zip(self.chart.labels, self.chart.series[self.name], strict=True))

    @property
    def subject(self) -> str:
        """The words with which a question points to the series."""
        return f'{self.where}, in the series "{self.name}"' if self.name else self.where

    @property
    def is_varied(self) -> bool:
        return len(set(self.counts.values())) >= _LEAST_DISTINCT_COUNTS

    def share(self, count: int) -> float:
        """Return the count in percent, rounded as the chart shows it."""
        return float(f"{self.chart.share(count):.1f}")

    def other_counts(self, count: int) -> list[int]:
        return sorted(set(self.counts.values()) - {count})

    def asides(self, count: int) -> list[float]:
        """Return what an answer may say beside a count: itself, its share, the total and the number of labels."""
        return [count, self.share(count), sum(self.counts.values()), len(self.counts)]

    def read(self, browser: BrowserActions) -> _Readings:
        """Return what the open page says of each label. Each bar, slice or point is an image in the tree."""
        series = re.escape(f", {self.name}") if self.name else ""
        # The name of such an image, as in "Email: 130 (27.1%)" and "Network, Closed: 12".
        image_name = re.compile(rf"(?P<label>.+){series}: (?P<count>\d+)(?: \((?P<percentage>.+)\))?")
        chart_name = f"{self.chart.type} chart: {self.chart.title}"
        readings = {}
        for node in browser.nodes:
            if node.role != "image" or not node.is_directly_within((chart_name,)):
                continue
            if match := image_name.fullmatch(node.name):
                readings[match["label"]] = _Reading(match["label"], int(match["count"]), match["percentage"] or "")
        return readings


def some_series(world: World, *, on_dashboard: bool) -> ChartSeries:
    """Draw a chart, and one of its series."""
    if on_dashboard:
        widget = world.database.stored("widget", world.any_row("widget")["id"]) or {}
        [report] = world.database.rows("report", id=widget["report"])
        dashboard = world.database.name("dashboard", widget["dashboard"])
        address = f"/dashboard/{widget['dashboard']}"
        where = f'On the dashboard "{dashboard}", in the chart "{report["title"]}"'
    else:
        report = world.any_row("report")
        address = f"/report/{report['id']}"
        where = f'In the report "{report["title"]}"'
    counted = chart(world.database, report)
    name = world.draw.choice([name for name in counted.series if name != NO_VALUE])
    return ChartSeries(counted, name, address, where)


def chart_value(world: World, on_dashboard: bool) -> Atom:
    """Draw the job of reading off the count, or the percentage, for one label."""
    while True:
        series = some_series(world, on_dashboard=on_dashboard)
        label = world.draw.choice([label for label in series.chart.labels if label != NO_VALUE])
        count = series.counts[label]
        in_percent = series.chart.type == "Pie" and world.draw.chance(0.5)
        if in_percent:
            question = f'what percentage falls to "{label}", to one decimal? {asking_for({"Percentage": "N%"})}'
            number = series.share(count)
        else:
            question = f'what is the count for "{label}"? {asking_for({"Count": "N"})}'
            number = count
        goal = f"{series.subject}, {question}"
        if series.is_varied and _cannot_be_echoed(goal, number):
            break

    if in_percent:
        wanted = {"Percentage": Quantity(number, "%")}
        rivals = [series.share(other) for other in series.other_counts(count)]
    else:
        wanted = {"Count": Quantity(number, "")}
        rivals = list(series.other_counts(count))
    check = AnsweredInChat([wanted], goal, rivals, series.asides(count))

    def answer_with(reading: _Reading) -> Lines:
        return {"Percentage": reading.percentage} if in_percent else {"Count": reading.amount}

    return _chart_atom(goal, series, check, pick=lambda readings: readings[label], answer_with=answer_with)


def chart_extreme(world: World, on_dashboard: bool) -> Atom:
    """Draw the job of naming the label with the lowest or the highest count, and that count."""
    while True:
        series = some_series(world, on_dashboard=on_dashboard)
        extreme = world.draw.choice((min, max))
        count = extreme(series.counts.values())
        winner, *tied = [label for label, other_count in series.counts.items() if other_count == count]
        superlative = "lowest" if extreme is min else "highest"
        goal = (
            f"{series.subject}, which label has the {superlative} count, and what is that count? "
            f"{asking_for({'Label': '...', 'Count': 'N'})}"
        )
        if tied or winner == NO_VALUE or not series.is_varied or _has_an_everyday_label(series, goal):
            continue
        if _cannot_be_echoed(f"{goal} {winner}", count):
            break

    wanted: Lines = {"Label": forms_of(winner), "Count": Quantity(count, "")}
    other_labels = [forms_of(label) for label in series.counts if label not in (winner, NO_VALUE)]
    check = AnsweredInChat(
        right=[wanted],
        context=goal,
        rivals=[*other_labels, *series.other_counts(count)],
        asides=[*series.asides(count), *_numbers_in(winner)],  # such as the 3 of "3 - Moderate"
    )

    def pick(readings: _Readings) -> _Reading:
        return extreme(readings.values(), key=lambda reading: reading.amount)

    def answer_with(reading: _Reading) -> Lines:
        return {"Label": reading.label, "Count": reading.amount}

    return _chart_atom(goal, series, check, pick, answer_with)


def open_report(world: World, report: Row) -> Atom:
    """Return the job of opening a report from a list that shows it, as after `search_list`.

    It has no check, but the oracle raises unless the page shows the right counts.
    """
    series = ChartSeries(chart(world.database, report), name="", address=f"/report/{report['id']}", where="")

    def open_and_verify(browser: BrowserActions) -> None:
        browser.click("link", report["title"])
        shown_counts = {label: reading.amount for label, reading in series.read(browser).items()}
        if shown_counts != series.counts:
            raise LookupError(f"the page does not show {series.counts}")

    return Atom("Open that report.", start="", checks=(), solve=open_and_verify, steps=1)


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _cannot_be_echoed(text: str, answer: float) -> bool:
    """Return whether an agent that only repeats the text, or says "none" or "one", is sure to miss the answer."""
    return answer > 1 and all(abs(number - answer) > 0.1 for number in _numbers_in(text))


def _has_an_everyday_label(series: ChartSeries, goal: str) -> bool:
    """Return whether a label is "other" or a word of the question, which a right answer might use by accident."""
    for label in series.counts:
        _, _, without_rank = label.rpartition(" - ")  # "Moderate" for "3 - Moderate"
        if mentions(f"{goal} other", without_rank):
            return True
    return False


def _chart_atom(
    goal: str,
    series: ChartSeries,
    check: AnsweredInChat,
    pick: Callable[[_Readings], _Reading],
    answer_with: Callable[[_Reading], Lines],
) -> Atom:
    """Return an atom whose oracle reads the chart, picks the reading that is asked about, and answers with it."""

    def find_answer(browser: BrowserActions) -> Lines:
        return answer_with(pick(series.read(browser)))

    def find_guesses(browser: BrowserActions) -> list[Lines]:
        return [answer_with(reading) for reading in series.read(browser).values()]

    solve, variants = answering(find_answer, find_guesses)
    return Atom(goal, series.address, (check,), solve, steps=1, variants=variants)
