"""The user wants one figure added under a conference budget, as a formula with a label beside it.

The label is revised in the chat. The case says what the figure is:

- with contingency: the planned costs and a percentage on top.
- paid only: the actual costs of the lines that are paid.
- average: the average actual cost.
- overspend: the actual costs minus the planned ones.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from pytest_odyssey.office.authoring import Cells, Job, World, cents, scenario

LINES = ("Venue", "Catering", "Printing", "Travel", "Speakers", "Signs", "Badges", "Insurance")


@scenario(
    apps=("excel",),
    cases=("with contingency", "paid only", "average", "overspend"),
    tasks=7,
    lines_of_work=("money", "events"),
    opening=(
        "Every time I'm asked about {topic}, I end up doing sums on my phone.",
        "The workbook could be doing those for you.",
    ),
)
def budget_formula(world: World) -> Job:
    """Add one labelled formula under a budget."""
    draw = world.draw

    # The budget, in columns A to D, and another conference's as a distractor.
    city, other_city = world.cities(2)
    path = f"data/{city.lower()}_conference_budget.xlsx"
    rows = []
    for line in draw.sample(LINES, draw.integer(6, 8)):
        rows.append((line, draw.integer(300, 4000, 50), world.amount(300, 4000), draw.choice(["yes", "no"])))
    paid_costs = [actual for _, _, actual, paid in rows if paid == "yes"]
    # Some lines must be paid and some not, so that "paid only" is a sum of its own.
    world.require(0 < len(paid_costs) < len(rows))
    world.table(path, "Budget", ["Line", "Planned", "Actual", "Paid"], rows)
    other_path = f"data/{other_city.lower()}_conference_budget.xlsx"
    world.table(other_path, "Budget", ["Line", "Planned"], [("Venue", 900)], needed=False)

    # The right answer: the figure in the user's words, the reference solution's formula for it, and its value.
    last_row = len(rows) + 1
    percent = draw.integer(5, 15)
    planned_total = sum(planned for _, planned, _, _ in rows)
    actual_total = cents(sum(actual for _, _, actual, _ in rows))
    if world.case == "with contingency":
        figure = f"all planned costs plus {percent}% on top"
        formula = f"=SUM(B2:B{last_row})*{100 + percent}/100"
        value = planned_total * (100 + percent) / 100
    elif world.case == "paid only":
        figure = "the actual costs of the lines that are paid"
        formula = f'=SUMIF(D2:D{last_row},"yes",C2:C{last_row})'
        value = sum(paid_costs)
    elif world.case == "average":
        figure = "the average actual cost of a line"
        formula = f"=AVERAGE(C2:C{last_row})"
        value = actual_total / len(rows)
    else:
        figure = "all actual costs minus all planned ones"
        formula = f"=SUM(C2:C{last_row})-SUM(B2:B{last_row})"
        value = actual_total - planned_total

    # What is said in the chat.
    old, new = draw.sample(["Bottom line", "For the board", "Key figure", "Headline"], 2)
    row = last_row + draw.integer(2, 4)
    world.say(f"The one figure I keep needing from the {city} conference budget is *{figure}*.")
    world.say(f"My figure for the {city} conference goes in *B{row}* of its budget, with a label just to the left.")
    world.say(f"Costs for the {city} conference keep moving, so anything you add there must be a *formula*.")
    label = world.revised(
        old,
        new,
        first=f"Label the {city} conference figure *{old}*.",
        then=f"On second thoughts, the label for the {city} conference figure should read *{new}*.",
    )
    world.aside(f"The {other_city} conference budget has no actuals yet, so there's nothing to add up there.")

    # The checks.
    values: dict[str, str | float] = {f"A{row}": label, f"B{row}": round(value, 6)}
    return Job(
        request=f"[Please add|Add] my figure to the {city} conference budget.",
        topic=f"the {city} conference",
        checks=[Cells("the figure is there", path, "Budget", values, formulas={f"B{row}": formula})],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"In {path}, put the label {label} in A{row}, and in B{row} a formula for {figure}.",
    )
