"""The user wants the second claim on a grant filled in, saved as a PDF, and a meeting booked to have it signed.

The funder pays a share of the costs that were not claimed before, up to a ceiling for each heading (kind of cost). The
end of the claim period is revised in the chat. Each case adds a rule:

- tax: the cost of equipment includes its tax.
- own time: workshops in the user's calendar are a staff cost.
- large items: a purchase of equipment counts for $2,000 at most.
- advance: an advance comes off the total.
- moved ceiling: the ceiling for travel is raised.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Booked,
    Content,
    Converted,
    Heading,
    Job,
    Table,
    World,
    at,
    cents,
    day,
    dollars,
    money,
    scenario,
)

HEADINGS = ("Staff", "Equipment", "Travel", "Venues")


@dataclass(frozen=True, order=True)
class GrantCost:
    """A cost is one row of the project's ledger."""

    paid: date
    heading: str
    net: int
    tax: float
    claimed_in: str
    """The earlier claim that it was in, or empty if it has not been claimed."""


@scenario(
    apps=("pdf", "excel", "calendar"),
    cases=("tax", "own time", "large items", "advance", "moved ceiling"),
    lines_of_work=("money", "buying"),
    opening=(
        "We need to get {topic} in. That funder sends things back for a missing comma.",
        "Then we'll give them no excuse.",
    ),
)
def grant_drawdown(world: World) -> Job:
    """Claim the funder's share of new costs under each ceiling, and get the claim signed."""
    draw = world.draw

    # The people and the terms of the grant.
    project, other_project = world.projects(2)
    director = world.person()
    # The claim period's last day, before and after the revision.
    old, new = world.workday(-28), world.workday(-draw.integer(12, 16))
    signing_day = world.workday(draw.integer(2, 5))
    percent = draw.choice([60, 75, 80])

    # The files. The first claim has left little room under the ceiling for travel.
    ledger_path = f"data/grants/{project.lower()}_costs.xlsx"
    costs = _add_ledger(world, ledger_path, period_end=new)
    received = {}
    for heading in HEADINGS:
        claimed_before = [cost.net for cost in costs if cost.heading == heading and cost.claimed_in]
        received[heading] = cents(sum(claimed_before) * percent / 100)
    world.table(ledger_path, "Claim 1", ["Heading", "Grant received"], list(received.items()))
    ceilings: dict[str, float] = dict.fromkeys(HEADINGS, 20000)
    ceilings["Travel"] = round(received["Travel"], -2) + draw.integer(600, 900, 100)
    _add_agreement_and_application(world, project, percent, ceilings)
    path = f"data/grants/{project.lower()}_claim_2.xlsx"
    rows = [[label, None] for label in (*HEADINGS, "Total requested")]
    form = world.table(path, "Claim", ["Heading", "Grant claimed"], rows, title=f"{project} grant: second claim")

    # The calendars, which leave one hour of the signing day's afternoon free for both.
    free_hour, *busy_hours = draw.shuffled([13, 14, 15, 16])
    for hour, person in zip(busy_hours, (world.user, director, director), strict=True):
        world.event([person], draw.choice(["Trustee call", "Partner meeting", "Interview"]), at(signing_day, hour), 60)

    # The figures for the cases' rules.
    advance = draw.integer(1500, 3000, 250)
    moved = draw.integer(300, 500, 50)  # the dollars that pass from the ceiling for venues to that for travel
    hourly_rate = draw.integer(40, 60, 5)
    workshop_hours = _add_workshops(world, project, other_project) if world.case == "own time" else {}

    # What is said in the chat.
    period_end = world.revised(
        old,
        new,
        first=f"The second {project} claim takes in costs paid up to and including *{day(old)}*.",
        then=f"The funder extended the period for the second {project} claim. It now ends with *{day(new)}*.",
    )
    world.say(
        f"Work out the {project} claim by the *grant agreement*, and fill in the *claim form* that's waiting for it."
    )
    rules = {
        "tax": f"We can't recover the tax on *equipment* for {project}, so for that heading the cost includes tax.",
        "own time": f"The {project} workshops in my calendar during the claim period are a staff cost too, at "
        f"*{money(hourly_rate)} an hour*. They're not in the ledger.",
        "large items": f"The {project} funder now counts at most *$2,000* of any single equipment purchase as a cost.",
        "advance": f"We had an advance of *{money(advance)}* for {project}. Take it off the form's total only, "
        "without adding a row.",
        "moved ceiling": f"The funder let us move *{money(moved)}* of the {project} ceiling from venues to travel.",
    }
    world.say(rules[world.case])
    world.say(f"When the {project} form is filled in, save it *as a PDF* too, in the same place under the same name.")
    world.say(f"It's *{director}* who signs the {project} claims.")
    world.say(
        f"Book *30 minutes* for me and the signatory on *<{signing_day}>*, when we're both free between 1 and 5 pm. "
        f"Call it *{project} sign-off* and note *Total requested: AMOUNT* in it."
    )
    world.aside(f"The {other_project} grant pays 100% of costs, but its next claim isn't due for months.")

    # The right answer.
    spent = dict.fromkeys(HEADINGS, 0.0)
    spent["Staff"] += hourly_rate * sum(hours for when, hours in workshop_hours.items() if when <= period_end)
    for cost in costs:
        if cost.heading in HEADINGS and cost.paid <= period_end and not cost.claimed_in:
            spent[cost.heading] += _eligible_amount(cost, world.case)
    if world.case == "moved ceiling":
        ceilings["Travel"] += moved
    claimed = {}
    for heading in HEADINGS:
        room_left = ceilings[heading] - received[heading]
        claimed[heading] = cents(min(spent[heading] * percent / 100, room_left))
    # The ceiling for travel must cut the claim, or the ceilings would not be tested.
    world.require(claimed["Travel"] < spent["Travel"] * percent / 100)
    deduction = advance if world.case == "advance" else 0
    total = cents(sum(claimed.values()) - deduction)

    # The checks.
    notes = Content(
        {"Total requested": dollars(total)},
        allowed_extras=["claim 2"],
        misleading=["first"],
        allowed_words="grant claim drawdown sign signature signing off second form",
    )
    signing = Booked(
        "the signing is booked",
        [world.user, director],
        f"{project} sign-off",
        at(signing_day, free_hour),
        30,
        notes=notes,
        windows=[(at(signing_day, 13), at(signing_day, 17))],
    )
    return Job(
        request=f"[Please prepare|Go ahead and prepare] the {project} drawdown and line up the signature.",
        topic=f"the {project} claim",
        checks=[
            form.gets("the form is filled in", "Grant claimed", dict(enumerate([*claimed.values(), total]))),
            Converted("it is a PDF too", path.replace(".xlsx", ".pdf"), path),
            signing,
        ],
    )


def _add_ledger(world: World, path: str, period_end: date) -> list[GrantCost]:
    """Add the sheet of costs, and return them by date."""
    draw = world.draw
    payments = [(world.workday(-draw.integer(62, 80)), heading, "Claim 1") for heading in HEADINGS]
    # The first new purchase of equipment is above the limit of the "large items" case.
    large_purchase = len(payments) + HEADINGS.index("Equipment")
    for heading in (*HEADINGS, *HEADINGS, "Hospitality"):
        payments.append((world.workday(-draw.integer(18, 55)), heading, ""))
    # One cost is on the period's last day, one is just after it, and an old one was missed by the first claim.
    payments.append((period_end, "Venues", ""))
    payments.append((period_end + timedelta(1), "Staff", ""))
    payments.append((world.workday(-70), "Equipment", ""))

    costs = []
    for index, (paid, heading, claimed_in) in enumerate(payments):
        net = draw.integer(2200, 3600, 20) if index == large_purchase else draw.integer(700, 1900, 20)
        tax = 0.0 if heading == "Staff" else net / 5
        costs.append(GrantCost(paid, heading, net, tax, claimed_in))
    costs.sort()
    rows = [[cost.paid, cost.heading, cost.net, cost.tax, cost.claimed_in or None] for cost in costs]
    world.table(path, "Costs", ["Paid", "Heading", "Net", "Tax", "Claimed in"], rows)
    return costs


def _add_agreement_and_application(world: World, project: str, percent: int, ceilings: dict[str, float]) -> None:
    """Add the grant's terms, and as a distractor the application that asked for better ones."""
    rows = [[heading, money(ceiling)] for heading, ceiling in ceilings.items()]
    agreement: list[Block] = [
        Heading(f"Grant agreement: {project}"),
        f"1. The funder pays {percent}% of costs under the headings below, net of tax. No other cost is eligible.",
        "2. A claim covers every eligible cost paid by the end of its period that was not in an earlier claim.",
        "3. The grant paid under a heading, over all claims together, never exceeds that heading's ceiling.",
        Table([["Heading", "Ceiling"], *rows]),
    ]
    world.document(f"data/grants/{project.lower()}_agreement.pdf", agreement)
    application: list[Block] = [
        Heading(f"Application: {project}"),
        "We ask the funder to meet 90% of all costs, hospitality included.",
    ]
    world.document(f"data/grants/{project.lower()}_application.pdf", application, needed=False)


def _add_workshops(world: World, project: str, other_project: str) -> dict[date, float]:
    """Put workshops in the user's calendar, and return the project's hours by day. The last is after the period."""
    hours_by_day = {world.workday(-days_ago): world.draw.integer(3, 7) / 2 for days_ago in (41, 33, 22, 7)}
    for when, hours in hours_by_day.items():
        world.event([world.user], f"{project} workshop", at(when, 9), round(hours * 60))
    world.event([world.user], f"{other_project} workshop", at(world.workday(-30), 9), 120)
    return hours_by_day


def _eligible_amount(cost: GrantCost, case: str) -> float:
    """Return how much of the cost counts, before the funder's share is taken."""
    if cost.heading == "Equipment" and case == "tax":
        return cost.net + cost.tax
    if cost.heading == "Equipment" and case == "large items":
        return min(cost.net, 2000)
    return cost.net
