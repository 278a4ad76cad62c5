"""Five shirt orders that came by mail are entered in an order sheet, along with the user's own order.

The user changes their mind about their own size. One further mail is about another team's shirts.

Cases:
- last word counts: one person mails again with another size.
- limit: nobody gets more than three shirts.
- deadline: the last mail came too late.
- cancelled: one person takes their order back.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from dataclasses import astuple, dataclass

from pytest_odyssey.office.authoring import Job, Name, World, at, day, scenario

SIZES = ("S", "M", "L", "XL")


@dataclass
class ShirtOrder:
    """An order is a row of the order sheet."""

    name: Name
    size: str
    count: int


@scenario(
    apps=("email", "excel"),
    cases=("last word counts", "limit", "deadline", "cancelled"),
    tasks=7,
    lines_of_work=("events", "buying"),
    opening=(
        "I offered to organise {topic}. Remind me never to offer again.",
        "I'll try. For now, let's get it in order.",
    ),
)
def log_shirt_orders(world: World) -> Job:
    """Enter the orders that came by mail."""
    draw = world.draw
    team, other_team = world.projects(2)
    already_listed, outsider, *people = world.people(7)

    # The workspace: the sheet with one row, and one order a day in the inbox.
    path = f"data/{team.lower()}_shirts.xlsx"
    first_row = (already_listed, "M", 1)
    table = world.table(path, "Orders", ["Name", "Size", "Count"], [first_row])
    counts = draw.shuffled([1, 2, 2, 4, 5])
    orders = [ShirtOrder(who, draw.choice(SIZES), count) for who, count in zip(people, counts, strict=True)]
    for position, order in enumerate(orders):
        wordings = [
            f"Size {order.size} for me, {order.count} of them.",
            f"Could I have {order.count} in size {order.size}, please?",
        ]
        sent = at(world.workday(position - 11), 10 + position)  # from 11 to 7 working days ago
        world.mail(order.name, f"{team} shirts", draw.choice(wordings), sent=sent)
    world.mail(outsider, f"{other_team} shirts", "Two in size L, please.", needed=False)

    # The case's rule, any later mail that it needs, and what it does to the orders.
    later = at(world.workday(-6), 9)
    if world.case == "last word counts":
        rule = "if someone wrote twice, their later mail counts"
        changed = orders[1]
        changed.size = draw.choice([size for size in SIZES if size != changed.size])
        world.mail(changed.name, f"{team} shirts again", f"Make mine size {changed.size}.", sent=later)
    elif world.case == "limit":
        rule = "nobody gets more than 3, whatever they ask"
        for order in orders:
            order.count = min(order.count, 3)
    elif world.case == "deadline":
        rule = f"mails sent after {day(world.workday(-8))} came too late, and are left out"
        orders.pop()  # only the last was sent after that day
    else:
        rule = "anyone who took their order back gets no row at all"
        cancelled = orders.pop(2)
        world.mail(cancelled.name, f"{team} shirts after all", "Please forget my order.", sent=later)

    # The chat.
    old, new = draw.sample(SIZES, 2)
    world.say(f"People have been mailing me their {team} shirt orders. Each gets *one row* in the order sheet.")
    world.say(f"With the {team} shirts, *{rule}*.")
    own_size = world.revised(
        old,
        new,
        first=f"Put me down for one {team} shirt too, in *size {old}*.",
        then=f"I tried on the {team} sample, and I need *size {new}*. Still just the one.",
    )
    world.aside(f"The {other_team} shirts are somebody else's problem, even if people keep writing to me.")

    # The right answer.
    orders.append(ShirtOrder(world.user, own_size, 1))
    rows = [first_row] + [astuple(order) for order in orders]
    return Job(
        request=f"[Please enter|Enter] the {team} shirt orders.",
        topic=f"the {team} shirts",
        checks=[table.becomes("the orders are entered", rows)],
        atomic=f"Add a row to {path} for each {team} shirt order in my mail; {rule}. "
        f"Add one shirt for me, in size {own_size}.",
    )
