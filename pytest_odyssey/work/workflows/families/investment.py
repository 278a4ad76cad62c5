"""Choosing the proposals that promise most within a budget: a 0/1 knapsack."""

from collections.abc import Sequence
from functools import partial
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
from pytest_odyssey.work.workflows.families.setting import SIZES
from pytest_odyssey.work.workflows.protocols import shipped

_TABLE = "expense_line"
_COUNTS = {"small": (3, 5), "medium": (6, 8), "large": (9, 12)}
_KINDS = ("random", "all-fit", "one-fits", "alike-one", "alike-several")
_TOTAL, _CHOSEN = {"Total return": "$N"}, {"Chosen": "the numbers of the chosen expense lines"}
_ASKED = {
    "total": f"{asking_for(_TOTAL)} Give no other sum of money in it.",
    "lines": f"{asking_for(_CHOSEN)} Name no other expense line in it.",
    "both": f"{asking_for(_TOTAL | _CHOSEN)} Give no other sum of money in it, and name no other expense line.",
    "delete": "Delete every expense line with this tag that you do not choose.",
}
_LEAST_SUM = 3000
"""Counts, percentages and years are below it, and every total return is above."""
_CASES = tuple(f"{form} {kind}" for form in _ASKED for kind in _KINDS if (form, kind) != ("delete", "all-fit"))


class Proposal(NamedTuple):
    cost: int
    gain: int


def best_choices(proposals: Sequence[Proposal], money: int) -> list[tuple[int, ...]]:
    """Every set of places with the largest return that the money can buy."""
    sets: list[tuple[tuple[int, ...], int, int]] = [((), 0, 0)]
    for place, (cost, gain) in enumerate(proposals):
        sets += [((*each, place), spent + cost, won + gain) for each, spent, won in sets if spent + cost <= money]
    most = max(won for _, _, won in sets)
    return [each for each, _, won in sets if won == most]


@workflow("data-driven", longest=20, case=_CASES, size=SIZES)
def investment(world: World, case: str, size: str) -> Workflow:
    protocol, tag, draw = shipped(world, "investments"), world.hashtag(), world.draw
    form, kind = case.split()
    budget = draw.integer(30_000, 750_000, 10_000) if kind.startswith("alike") else 150_000
    money = budget * (100 - int(protocol.terms["reserve"])) // 100
    proposals = _proposals(draw, kind, draw.integer(*_COUNTS[size]), money, budget)
    tempting = Proposal(money // 8 // 100 * 100, max(each.gain for each in proposals) + draw.integer(1000, 9000, 100))
    allowed = [each for each in tables()[_TABLE].fields["summary_type"].choices if each != protocol.terms["barred"]]
    subjects = draw.sample(material("work/workflows.yaml")["proposals"], len(proposals) + 1)
    made = {}
    for place, (cost, gain) in draw.shuffled(enumerate([*proposals, tempting])):
        purpose = draw.choice(allowed) if place < len(proposals) else protocol.terms["barred"]
        words = f"{subjects[place]}, return ${gain:,} {tag}"
        made[place] = world.invent(_TABLE, short_description=words, amount=cost, summary_type=purpose, state="Pending")
    rows, best = [made[place] for place in sorted(made)], best_choices(proposals, money)
    slip = best_choices([*proposals, tempting], money)[0]
    if form == "delete":
        right, wrong = (
            delete_records(_TABLE, rows, [[rows[place]["id"] for place in each] for each in sets])
            for sets in (best, [slip])
        )
        act = right.missed_by(wrong)
    else:
        act = _report(form, rows, [*proposals, tempting], best, slip, (budget, money))
    facts = f"The budget is ${budget:,}. {_ASKED[form]}"
    return Workflow(
        "Choose the investments to fund",
        [
            search_list(_TABLE, "short_description", tag),
            act.saying(f"Each is a proposal. {protocol.says('read', 'barred', 'reserve', 'best')} {facts}"),
        ],
        f"Choose among the proposals tagged {tag}. {facts}",
        protocol,
    )


def _proposals(draw: Draw, kind: str, count: int, money: int, budget: int) -> list[Proposal]:
    """But for `all-fit`, spending the reserve too would change the choice."""

    def priced(low: float, high: float) -> Proposal:
        cost = draw.integer(int(low) // 100 * 100 + 100, int(high) // 100 * 100, 100)
        return Proposal(cost, int(cost * draw.uniform(1.1, 2.4)) // 100 * 100 + 5000)

    if kind == "all-fit":
        return [priced(money / count / 3, money / count) for _ in range(count)]
    if kind.startswith("alike"):
        fitting = 1 if kind == "alike-one" else draw.integer(2, min(3, count - 1))
        return [priced(money / (fitting + 1), budget / (fitting + 1))] * count
    while True:
        if kind == "one-fits":
            made = [priced(money / 3, money), *(priced(money, budget * 1.3) for _ in range(count - 1))]
        else:
            made = [priced(money / 8, money * 0.7) for _ in range(count)]
        best = best_choices(made, money)
        is_plain = kind == "random" and (len(best[0]) < 2 or best[0] == _greedy(made, money))
        if len(best) == 1 and best != best_choices(made, budget) and not is_plain:
            return made


def _greedy(proposals: Sequence[Proposal], money: int) -> tuple[int, ...]:
    """By return per dollar."""
    taken = []
    for place in sorted(range(len(proposals)), key=lambda place: proposals[place].cost / proposals[place].gain):
        if proposals[place].cost <= money:
            money -= proposals[place].cost
            taken.append(place)
    return tuple(sorted(taken))


def _report(
    form: str,
    rows: Sequence[Row],
    proposals: Sequence[Proposal],
    best: Sequence[tuple[int, ...]],
    slip: tuple[int, ...],
    limits: tuple[int, int],
) -> Atom:
    def told(choice: Sequence[int]) -> Lines:
        lines: dict[str, Item | Several] = {}
        if form != "lines":
            lines["Total return"] = dollars(sum(proposals[place].gain for place in choice))
        if form != "total":
            lines["Chosen"] = Several([rows[place]["number"] for place in choice])
        return lines

    chosen = [proposals[place] for place in best[0]]
    cost = sum(proposal.cost for proposal in chosen)
    budget, money = limits
    beside = {cost, budget, money, budget - money, budget - cost, money - cost}
    for proposal in chosen:
        beside |= {proposal.cost, proposal.gain}
    rivals: list[Value] = []
    if form == "lines":
        beside.add(sum(proposal.gain for proposal in chosen))
    else:
        rivals.append(sum(proposals[place].gain for place in slip))
    if form != "total":
        rivals += [row["number"] for row in reversed(rows)]
    subjects = {rows[place]["short_description"].partition(",")[0] for choice in best for place in choice}
    context = f"Choose the investments to fund within the budget. {_ASKED[form]} {', '.join(sorted(subjects))}"
    right = [told(choice) for choice in (best[:1] if form == "total" else best)]
    check = AnsweredInChat(right, context, rivals, sorted(beside.difference(rivals)), _LEAST_SUM, needs_labels=True)
    solve, variants = answering(lambda _: told(best[-1]), lambda _: [told(slip), told(best[0])])
    return Atom("", "", (check,), solve, 1, variants | {"cheat:near-miss": partial(say, told(slip))})
