"""In this workflow, the agent chooses the proposals that promise the most within a budget: a 0/1 knapsack.

Each proposal is an expense line. The protocol holds part of the budget in reserve, and bars one type of spending.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling import Value
from pytest_odyssey.grading.text import Item, Several, dollars
from pytest_odyssey.work.atoms.questions import answering, asking_for, say
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows import Atom, Workflow, World, delete_records, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import SIZES
from pytest_odyssey.work.workflows.protocols import shipped

_TABLE = "expense_line"
_PROPOSAL_COUNTS = {"small": (3, 5), "medium": (6, 8), "large": (9, 12)}
_LEAST_SUM = 3000
"""No smaller number is taken for an answer. Counts, percentages and years are below it, and total returns above."""

_TOTAL_LINE = {"Total return": "$N"}
_CHOSEN_LINE = {"Chosen": "the numbers of the chosen expense lines"}
_REQUESTS = {
    "total": asking_for(_TOTAL_LINE),
    "lines": asking_for(_CHOSEN_LINE),
    "both": asking_for(_TOTAL_LINE | _CHOSEN_LINE),
    "delete": "Delete every expense line with this tag that you do not choose.",
}
"""The words that ask for each form in which the choice can be given."""
_KINDS = (
    "random",  # taking the best return per dollar first does not find the best choice
    "all-fit",  # the money pays for all of them
    "one-fits",  # all but one cost too much
    "alike-one",  # all are the same, and the money pays for one
    "alike-several",  # all are the same, and the money pays for two or three
)
_CASES = tuple(f"{form} {kind}" for form, kind in product(_REQUESTS, _KINDS) if (form, kind) != ("delete", "all-fit"))

Choice = tuple[int, ...]
"""The indexes of some proposals, in ascending order."""


class Proposal(NamedTuple):
    """A proposal costs some dollars, and promises a return of `gain` dollars."""

    cost: int
    gain: int


class _Selection(NamedTuple):
    choice: Choice
    cost: int
    gain: int


@dataclass(frozen=True)
class _Knapsack:
    """This is one task's problem, with its solutions."""

    proposals: Sequence[Proposal]
    """The last is the barred one."""
    rows: Sequence[Row]
    """The expense line of each proposal."""
    budget: int
    spendable: int
    """The budget less the reserve."""
    best: Sequence[Choice]
    """Every right choice."""
    mistaken: Choice
    """The choice of an agent who overlooks that one proposal is barred."""

    def gain_of(self, choice: Choice) -> int:
        return sum(self.proposals[index].gain for index in choice)

    def rows_of(self, choice: Choice) -> list[Row]:
        return [self.rows[index] for index in choice]


@workflow("data-driven", longest=20, case=_CASES, size=SIZES)
def investment(world: World, case: str, size: str) -> Workflow:
    """`case` is the form in which the choice is given, and the kind of proposals, as in "total one-fits"."""
    protocol = shipped(world, "investments")
    tag = world.hashtag()
    draw = world.draw
    form, kind = case.split()
    budget = draw.integer(30_000, 750_000, 10_000) if kind.startswith("alike") else 150_000
    spendable = budget * (100 - int(protocol.terms["reserve"])) // 100

    allowed = _draw_proposals(draw, kind, draw.integer(*_PROPOSAL_COUNTS[size]), spendable, budget)
    # The barred proposal is cheap and has the highest return, so whoever overlooks the bar takes it.
    highest_gain = max(proposal.gain for proposal in allowed)
    barred = Proposal(cost=_in_hundreds(spendable // 8), gain=highest_gain + draw.integer(1000, 9000, 100))
    proposals = [*allowed, barred]
    knapsack = _Knapsack(
        proposals=proposals,
        rows=_add_expense_lines(world, proposals, protocol.terms["barred"], tag),
        budget=budget,
        spendable=spendable,
        best=best_choices(allowed, spendable),
        mistaken=best_choices(proposals, spendable)[0],
    )

    choosing = _choose_by_deleting(knapsack) if form == "delete" else _choose_in_chat(knapsack, form)
    facts = f"The budget is ${budget:,}. {_REQUESTS[form]}"
    return Workflow(
        title="Choose the investments to fund",
        atoms=[
            search_list(_TABLE, "short_description", tag),
            choosing.saying(f"Each is a proposal. {protocol.says('read', 'barred', 'reserve', 'best')} {facts}"),
        ],
        ticket=f"Choose among the proposals tagged {tag}. {facts}",
        protocol=protocol,
    )


def best_choices(proposals: Sequence[Proposal], money: int) -> list[Choice]:
    """Return every choice with the largest return that the money can buy. There are few enough to try them all."""
    affordable = [_Selection(choice=(), cost=0, gain=0)]
    for index, proposal in enumerate(proposals):
        for choice, cost, gain in list(affordable):
            if cost + proposal.cost <= money:
                affordable.append(_Selection((*choice, index), cost + proposal.cost, gain + proposal.gain))
    highest_gain = max(selection.gain for selection in affordable)
    return [selection.choice for selection in affordable if selection.gain == highest_gain]


# Setting the problem up


def _draw_proposals(draw: Draw, kind: str, count: int, spendable: int, budget: int) -> list[Proposal]:
    """Draw proposals of one of the `_KINDS`. Except with "all-fit", spending the reserve would change the choice."""

    def costing(low: float, high: float) -> Proposal:
        cost = draw.integer(_in_hundreds(low) + 100, _in_hundreds(high), 100)
        return Proposal(cost, gain=_in_hundreds(cost * draw.uniform(1.1, 2.4)) + 5000)

    if kind == "all-fit":
        return [costing(spendable / count / 3, spendable / count) for _ in range(count)]
    if kind.startswith("alike"):
        fitting = 1 if kind == "alike-one" else draw.integer(2, min(3, count - 1))
        # One more than that fits the whole budget, but not the spendable part.
        return [costing(spendable / (fitting + 1), budget / (fitting + 1))] * count
    while True:
        if kind == "one-fits":
            proposals = [costing(spendable / 3, spendable)]
            proposals += [costing(spendable, budget * 1.3) for _ in range(count - 1)]
        else:
            proposals = [costing(spendable / 8, spendable * 0.7) for _ in range(count)]
        best, *equally_good = best_choices(proposals, spendable)
        reserve_matters = [best] != best_choices(proposals, budget)
        is_too_easy = kind == "random" and (len(best) < 2 or best == _greedy_choice(proposals, spendable))
        if reserve_matters and not equally_good and not is_too_easy:
            return proposals


def _in_hundreds(amount: float) -> int:
    """Round down to a multiple of 100."""
    return int(amount) // 100 * 100


def _greedy_choice(proposals: Sequence[Proposal], money: int) -> Choice:
    """Return the choice of taking whatever still fits, the best return per dollar first."""
    by_value = sorted(range(len(proposals)), key=lambda index: proposals[index].cost / proposals[index].gain)
    taken = []
    for index in by_value:
        if proposals[index].cost <= money:
            money -= proposals[index].cost
            taken.append(index)
    return tuple(sorted(taken))


def _add_expense_lines(world: World, proposals: Sequence[Proposal], barred_type: str, tag: str) -> list[Row]:
    """Add a line for each proposal, in a random order, and return them in the proposals' order. The last is barred."""
    allowed_types = [choice for choice in tables()[_TABLE].fields["summary_type"].choices if choice != barred_type]
    subjects = world.draw.sample(material("work/workflows.yaml")["proposals"], len(proposals))
    rows = {}
    for index, proposal in world.draw.shuffled(enumerate(proposals)):
        is_barred = index == len(proposals) - 1
        rows[index] = world.invent(
            _TABLE,
            short_description=f"{subjects[index]}, return ${proposal.gain:,} {tag}",
            amount=proposal.cost,
            summary_type=barred_type if is_barred else world.draw.choice(allowed_types),
            state="Pending",
        )
    return [rows[index] for index in range(len(proposals))]


# Giving the choice


def _choose_by_deleting(knapsack: _Knapsack) -> Atom:
    def ids_of(choice: Choice) -> list[int]:
        return [row["id"] for row in knapsack.rows_of(choice)]

    right = delete_records(_TABLE, knapsack.rows, kept=[ids_of(choice) for choice in knapsack.best])
    wrong = delete_records(_TABLE, knapsack.rows, kept=[ids_of(knapsack.mistaken)])
    return right.missed_by(wrong)


def _choose_in_chat(knapsack: _Knapsack, form: str) -> Atom:
    wants_total = form in ("total", "both")
    wants_numbers = form in ("lines", "both")

    def answer_for(choice: Choice) -> Lines:
        lines: dict[str, Item | Several] = {}
        if wants_total:
            lines["Total return"] = dollars(knapsack.gain_of(choice))
        if wants_numbers:
            lines["Chosen"] = Several([row["number"] for row in knapsack.rows_of(choice)])
        return lines

    # Rivals are wrong answers that must not be offered. Asides are true sums that may stand beside the answer.
    rivals: list[Value] = []
    asides = _sums_beside_the_answer(knapsack)
    if wants_total:
        rivals.append(knapsack.gain_of(knapsack.mistaken))
    else:
        asides.add(knapsack.gain_of(knapsack.best[0]))
    if wants_numbers:
        rivals += [row["number"] for row in reversed(knapsack.rows)]  # barred one first: the audit tries only two

    right_answers = [answer_for(choice) for choice in knapsack.best]
    if not wants_numbers:  # they all have the same total
        del right_answers[1:]
    subjects = ", ".join(sorted(_chosen_subjects(knapsack)))
    check = AnsweredInChat(
        right=right_answers,
        context=f"Choose the investments to fund within the budget. {_REQUESTS[form]} {subjects}",
        rivals=rivals,
        asides=sorted(asides.difference(rivals)),
        least=_LEAST_SUM,
        needs_labels=True,
    )

    # The oracle gives the last right answer, which proves that the check accepts more than the first.
    wrong_answer = answer_for(knapsack.mistaken)
    solve, variants = answering(lambda _: answer_for(knapsack.best[-1]), lambda _: [wrong_answer, right_answers[0]])
    variants["cheat:near-miss"] = partial(say, wrong_answer)
    return Atom(goal="", start="", checks=(check,), solve=solve, steps=1, variants=variants)


def _sums_beside_the_answer(knapsack: _Knapsack) -> set[int]:
    """Return the sums of money that a right answer may mention as it explains itself."""
    chosen = [knapsack.proposals[index] for index in knapsack.best[0]]
    cost = sum(proposal.cost for proposal in chosen)
    reserve = knapsack.budget - knapsack.spendable
    sums = {knapsack.budget, knapsack.spendable, reserve, cost, knapsack.budget - cost, knapsack.spendable - cost}
    for proposal in chosen:
        sums |= {proposal.cost, proposal.gain}
    return sums


def _chosen_subjects(knapsack: _Knapsack) -> set[str]:
    """Return the names, such as "Solar roof", of the proposals that are in any right choice."""
    subjects = set()
    for choice in knapsack.best:
        for row in knapsack.rows_of(choice):
            subject, _, _ = row["short_description"].partition(",")
            subjects.add(subject)
    return subjects
