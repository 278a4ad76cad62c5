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

HEADS = ("Staff", "Equipment", "Travel", "Venues")
Cost = tuple[date, str, int, float, str]
"""When it was paid, under which heading, the net amount, the tax, and the claim that it was in."""


@scenario(apps=("pdf", "excel", "calendar"), cases=("tax", "own time", "large items", "advance", "moved ceiling"))
def grant_drawdown(world: World) -> Job:
    """Claim the funder's share of new costs under each ceiling, and get the claim signed."""
    draw = world.draw
    project, other = world.projects(2)
    director = world.person()
    old, new, signing = world.workday(-28), world.workday(-draw.integer(12, 16)), world.workday(draw.integer(2, 5))
    share, name = draw.choice([60, 75, 80]), project.lower()
    costs = _ledger(world, f"data/grants/{name}_costs.xlsx", new)
    drawn = {head: cents(sum(x[2] for x in costs if x[1] == head and x[4]) * share / 100) for head in HEADS}
    ceilings = dict.fromkeys(HEADS, 20000) | {"Travel": round(drawn["Travel"], -2) + draw.integer(600, 900, 100)}
    world.table(f"data/grants/{name}_costs.xlsx", "Claim 1", ["Heading", "Grant received"], list(drawn.items()))
    _agreement(world, project, share, ceilings)
    path = f"data/grants/{name}_claim_2.xlsx"
    rows = [[head, None] for head in (*HEADS, "Total requested")]
    form = world.table(path, "Claim", ["Heading", "Grant claimed"], rows, title=f"{project} grant: second claim")
    free, *busy = draw.shuffled([13, 14, 15, 16])
    for hour, who in zip(busy, (world.user, director, director), strict=True):
        world.event([who], draw.choice(["Trustee call", "Partner meeting", "Interview"]), at(signing, hour), 60)
    advance, shift, hourly = draw.integer(1500, 3000, 250), draw.integer(300, 500, 50), draw.integer(40, 60, 5)
    workshops = _workshops(world, project, other) if world.case == "own time" else []

    last = world.revised(
        old,
        new,
        first=f"The second {project} claim takes in costs paid up to and including *{day(old)}*.",
        then=f"The funder extended the period for the second {project} claim. It now ends with *{day(new)}*.",
    )
    world.say(
        f"Work out the {project} claim by the *grant agreement*, and fill in the *claim form* that's waiting for it."
    )
    world.say(
        {
            "tax": f"We can't recover the tax on *equipment* for {project}, so for that heading the cost includes tax.",
            "own time": f"The {project} workshops in my calendar during the claim period are a staff cost too, at "
            f"*{money(hourly)} an hour*. They're not in the ledger.",
            "large items": f"The {project} funder now counts at most *$2,000* of any single equipment "
            "purchase as a cost.",
            "advance": f"We had an advance of *{money(advance)}* for {project}. Take it off the form's total only, "
            "without adding a row.",
            "moved ceiling": f"The funder let us move *{money(shift)}* of the {project} ceiling from venues to travel.",
        }[world.case]
    )
    world.say(f"When the {project} form is filled in, save it *as a PDF* too, in the same place under the same name.")
    world.say(f"It's *{director}* who signs the {project} claims.")
    world.say(
        f"Book *30 minutes* for me and the signatory on *<{signing}>*, when we're both free between 1 and 5 pm. "
        f"Call it *{project} sign-off* and note *Total requested: AMOUNT* in it."
    )
    world.aside(f"The {other} grant pays 100% of costs, but its next claim isn't due for months.")

    spent = dict.fromkeys(HEADS, 0.0) | {"Staff": hourly * sum(hours for when, hours in workshops if when <= last)}
    for when, head, net, tax, claim in costs:
        if head in HEADS and when <= last and not claim:
            special = {"tax": net + tax, "large items": min(net, 2000)}.get(world.case, net)
            spent[head] += special if head == "Equipment" else net
    ceilings["Travel"] += shift * (world.case == "moved ceiling")
    claimed = [cents(min(spent[head] * share / 100, ceilings[head] - drawn[head])) for head in HEADS]
    world.require(claimed[2] < spent["Travel"] * share / 100)
    total = cents(sum(claimed) - advance * (world.case == "advance"))
    notes, window = (
        Content(
            {"Total requested": dollars(total)},
            extras=["claim 2"],
            words="grant claim drawdown sign signature signing off second form",
        ),
        [(at(signing, 13), at(signing, 17))],
    )
    people, title = [world.user, director], f"{project} sign-off"
    return Job(
        request=f"[Please prepare|Go ahead and prepare] the {project} drawdown and line up the signature.",
        topic=f"the {project} claim",
        checks=[
            form.gets("the form is filled in", "Grant claimed", dict(enumerate([*claimed, total]))),
            Converted("it is a PDF too", path.replace(".xlsx", ".pdf"), path),
            Booked("the signing is booked", people, title, at(signing, free), 30, notes=notes, windows=window),
        ],
    )


def _ledger(world: World, path: str, last: date) -> list[Cost]:
    """Among them are a cost on the last day, one just after it, and an old one that the first claim missed."""
    draw = world.draw
    paid = [(world.workday(-draw.integer(62, 80)), head, "Claim 1") for head in HEADS]
    paid += [(world.workday(-draw.integer(18, 55)), head, "") for head in (*HEADS, *HEADS, "Hospitality")]
    paid += [(last, "Venues", ""), (last + timedelta(1), "Staff", ""), (world.workday(-70), "Equipment", "")]
    costs = []
    for index, (when, head, claim) in enumerate(paid):
        net = draw.integer(2200, 3600, 20) if index == 5 else draw.integer(700, 1900, 20)
        costs.append((when, head, net, 0.0 if head == "Staff" else net / 5, claim))
    costs.sort()
    rows = [[*each[:4], each[4] or None] for each in costs]
    world.table(path, "Costs", ["Paid", "Heading", "Net", "Tax", "Claimed in"], rows)
    return costs


def _agreement(world: World, project: str, share: int, ceilings: dict[str, float]) -> None:
    blocks: list[Block] = [
        Heading(f"Grant agreement: {project}"),
        f"1. The funder pays {share}% of costs under the headings below, net of tax. No other cost is eligible.",
        "2. A claim covers every eligible cost paid by the end of its period that was not in an earlier claim.",
        "3. The grant paid under a heading, over all claims together, never exceeds that heading's ceiling.",
        Table([["Heading", "Ceiling"], *([head, money(ceiling)] for head, ceiling in ceilings.items())]),
    ]
    world.document(f"data/grants/{project.lower()}_agreement.pdf", blocks)
    bid: list[Block] = [
        Heading(f"Application: {project}"),
        "We ask the funder to meet 90% of all costs, hospitality included.",
    ]
    world.document(f"data/grants/{project.lower()}_application.pdf", bid, needed=False)


def _workshops(world: World, project: str, other: str) -> list[tuple[date, float]]:
    held = [(world.workday(-ago), world.draw.integer(3, 7) / 2) for ago in (41, 33, 22, 7)]
    for when, hours in held:
        world.event([world.user], f"{project} workshop", at(when, 9), round(hours * 60))
    world.event([world.user], f"{other} workshop", at(world.workday(-30), 9), 120)
    return held
