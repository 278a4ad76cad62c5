"""In this workflow, all but one of some expense lines that say the same are deleted.

The protocol keeps a line that is linked to a task. Failing that it goes by the date, and then by the amount.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.atoms.lists import narrow_and_return
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.workflows import Condition, Workflow, World, chain, delete_records, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import SIZES, by_size
from pytest_odyssey.work.workflows.protocols import shipped

_TABLE = "expense_line"


class _Expense(NamedTuple):
    description: str
    days_ago: int
    amount: int
    has_task: bool


@workflow("data-driven", longest=19, rule=("task", "date", "amount", "any"), size=SIZES)
def duplicate_expenses(world: World, rule: str, size: str) -> Workflow:
    """`rule` is the one that decides which line to keep. With "any", the lines are the same in every way."""
    protocol = shipped(world, "expenses")
    tag = world.hashtag()
    count = by_size(size, small=2, medium=4, large=6)
    expenses = _draw_expenses(world.draw, rule, count, protocol.terms)

    rows_by_index = {}
    for index, expense in world.draw.shuffled(enumerate(expenses)):
        rows_by_index[index] = _add_expense(world, expense, tag)
    rows = [rows_by_index[index] for index in range(len(expenses))]
    duplicates, others = rows[:count], rows[count:]

    if rule == "any":
        may_be_kept = duplicates
        deleted_by_mistake = [others[0], *duplicates[1:]]  # it deletes one line too many
    else:
        may_be_kept = [duplicates[0]]
        deleted_by_mistake = duplicates[:-1]  # it keeps the last in place of the first
    deletion = delete_records(_TABLE, duplicates, kept=[[row["id"]] for row in may_be_kept])
    deletion = deletion.missed_by(delete_records(_TABLE, deleted_by_mistake))
    look_for_tasks = narrow_and_return(_TABLE, Condition("task", "not_empty"))
    return Workflow(
        title="Remove duplicate expenses",
        atoms=[
            search_list(_TABLE, "short_description", tag),
            chain(protocol.says("same", "keep", "delete"), [look_for_tasks, deletion]),
        ],
        ticket=f"One of the expenses tagged {tag} seems to have been entered more than once.",
        protocol=protocol,
    )


def _draw_expenses(draw: Draw, rule: str, count: int, terms: Mapping[str, str]) -> list[_Expense]:
    """Draw `count` duplicates, followed by as many unrelated expenses.

    The first duplicate is the one to keep. It ties with the others on each rule before the deciding one, wins on that
    one, and loses on each later one. So going by any other rule gets it wrong.
    """
    # Both lists begin with the value that the protocol prefers.
    ages = sorted(draw.sample(range(3, 150), count), reverse=terms["date"] == "earliest")
    amounts = sorted(draw.sample(range(40, 2400), count), reverse=terms["amount"] == "largest")
    if rule != "date":
        ages.reverse()
    if rule != "amount":
        amounts.reverse()
    if rule in ("amount", "any"):
        ages = [ages[0]] * count
    if rule == "any":
        amounts = [amounts[0]] * count

    repeated, *other_descriptions = draw.sample(material("work/records.yaml")["expenses"], 1 + count)
    expenses = []
    for index in range(count):
        expenses.append(_Expense(repeated, ages[index], amounts[index], has_task=rule == "task" and index == 0))
    for description in other_descriptions:
        expenses.append(_Expense(description, draw.integer(3, 150), draw.integer(40, 2400), has_task=draw.chance(0.3)))
    return expenses


def _add_expense(world: World, expense: _Expense, tag: str) -> Row:
    task = world.any_row("change_request")["id"] if expense.has_task else None
    return world.invent(
        _TABLE,
        short_description=f"{expense.description} {tag}",
        date=NOW.date() - timedelta(days=expense.days_ago),
        amount=expense.amount,
        task=task,
        parent=None,
    )
