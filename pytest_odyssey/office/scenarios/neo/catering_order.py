"""The user wants the food for a party ordered, in whole platters for each diet.

The list of replies is out of date, since four people have mailed changes. The agent writes the order as a workbook and
mails it to the caterer, who is replaced in the chat. Each case adds a rule:

- maybes: those who said maybe are fed, but their guests are not.
- band: five musicians who are on no list are fed too.
- guests: extra guests all get the standard platter.
- late changes: the last of the mailed changes came too late to count.
- one meatless platter: vegetarians are counted with the vegans.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead. `world.require` draws the task again unless its condition holds.
"""

import math
from dataclasses import dataclass, replace

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
    Item,
    Job,
    Name,
    Rows,
    Sent,
    Table,
    World,
    at,
    cents,
    day,
    dollars,
    money,
    scenario,
)

DIETS = ("Standard", "Vegetarian", "Vegan")
DELIVERY_CHARGE = 35
FREE_DELIVERY_FROM = 400


@dataclass(frozen=True)
class Rsvp:
    """An RSVP is one person's reply to the invitation."""

    person: Name
    coming: str
    """Yes, No or Maybe."""
    guests: int
    diet: str


@dataclass(frozen=True)
class Platter:
    """A platter feeds a number of people who have the same diet."""

    feeds: int
    price: float


@scenario(
    apps=("email", "pdf", "excel"),
    cases=("maybes", "band", "guests", "late changes", "one meatless platter"),
    lines_of_work=("events", "buying"),
    opening=(
        "Somehow feeding everyone at {topic} has become my problem.",
        "It's the part that people remember, at least.",
    ),
)
def catering_order(world: World) -> Job:
    """Count heads by diet from a list that later mails overtake, and order whole platters."""
    case = world.case

    # The people, the replies and two caterers' price lists.
    project, other_project = world.projects(2)
    firms = world.companies(2)
    contacts = world.people(2)
    party = f"the {project} party"
    people = world.people(15)
    people.append(world.namesake(people[0]))
    replies = _add_reply_list(world, project, people)
    changes = _mail_changes(world, project, replies)
    world.mail(people[5], f"{other_project} dinner", "Sorry, I can't come to this one.", needed=False)
    menus = [_add_price_list(world, firm, contact) for firm, contact in zip(firms, contacts, strict=True)]

    # What is said in the chat. `caterer` is an index into `firms`, `contacts` and `menus`.
    caterer = world.revised(
        0,
        1,
        first=f"*{firms[0]}* is doing the food for {party}. Their price list says who takes orders.",
        then=f"Our caterer for {party} is double-booked, so we're [going with|switching to] *{firms[1]}*.",
    )
    world.say(
        f"The reply list for {party} is *out of date*. Count in what people have mailed me since, but leave that "
        "workbook as it is."
    )
    eating = "all get the *standard* platter" if case == "guests" else "eat *the same as their host*"
    world.say(f"At {party} we feed everyone who said yes, plus their extra guests, who {eating}.")
    world.say(f"For each diet at {party}, order the *fewest whole platters* that feed everybody on it.")
    deadline = world.workday(-4)
    rules = {
        "maybes": f"To be safe, treat a *maybe* for {party} as coming too, but *without their guests*.",
        "band": f"The band at {party} eats too. That's five more people, *three standard and two vegan*, who aren't "
        "on any list.",
        "guests": f"Those who only said *maybe* to {party} get no food, and neither do their guests.",
        "late changes": f"The last day for changes to {party} is *{day(deadline)}*. A mail sent that day still "
        "counts, but ignore any later one.",
        "one meatless platter": f"Skip the vegetarian platter for {party} and count *vegetarians in with the vegans*.",
    }
    world.say(rules[case])
    path = f"data/events/{project.lower()}_order.xlsx"
    world.say(
        f"Put the order for {party} in *{path}* with the columns *Diet, Platters and Cost*: a row per diet ordered, "
        "and none for delivery."
    )
    world.say(
        f"Mail the caterer the order workbook for {party}, with the line *Total: AMOUNT* in the message. That "
        "includes *any delivery charge*."
    )
    world.aside(f"For the {other_project} dinner we'll order 10% extra, since we ran out last time.")

    # The right answer. Only the last change was mailed after the deadline.
    menu = menus[caterer]
    counted_changes = changes[:-1] if case == "late changes" else changes
    order = _count_platters(replies + counted_changes, menu, case)
    # An agent that misses the case's rule, or does not read the mail, must get a different order.
    world.require(order != _count_platters(replies + changes, menu, case=None))
    world.require(order != _count_platters(replies, menu, case))
    costs = {diet: cents(count * menu[diet].price) for diet, count in order.items()}
    food_cost = cents(sum(costs.values()))
    delivery = DELIVERY_CHARGE if food_cost < FREE_DELIVERY_FROM else 0

    # The checks.
    rows = [(diet, count, costs[diet]) for diet, count in order.items()]
    extras: list[Item] = [firms[caterer]]
    if delivery:
        extras.append(dollars(delivery))
    letter = Content(
        {"Total": dollars(cents(food_cost + delivery))},
        allowed_extras=extras,
        allowed_words="order place food catering party platter workbook including incl delivery charge",
    )
    return Job(
        request=f"[Please order|Go ahead and order|Time to order] the food for {party}.",
        topic=party,
        checks=[
            Rows("the order is drawn up", path, None, ["Diet", "Platters", "Cost"], rows),
            Sent("the caterer has the order", [contacts[caterer]], letter, "Our order", attachments=[path]),
        ],
    )


def _add_reply_list(world: World, project: str, people: list[Name]) -> list[Rsvp]:
    """Add the workbook of replies, and return them. The first four answers are fixed, to suit the later changes."""
    draw = world.draw
    answers = ["Yes", "No", "Yes", "Yes"]
    answers += draw.shuffled(["Yes"] * 8 + ["Maybe"] * 3 + ["No"])
    replies = []
    for person, answer in zip(people, answers, strict=True):
        guests = draw.choice([0, 0, 1, 2])
        diet = draw.choice(["Standard", *DIETS])  # The standard diet is twice as likely as each other.
        replies.append(Rsvp(person, answer, guests, diet))
    rows = [[reply.person, reply.coming, reply.guests, reply.diet] for reply in draw.shuffled(replies)]
    world.table(
        f"data/events/{project.lower()}_replies.xlsx",
        "Replies",
        ["Name", "Coming", "Extra guests", "Diet"],
        rows,
        title=f"Replies up to {day(world.workday(-9))}",
    )
    return replies


def _mail_changes(world: World, project: str, replies: list[Rsvp]) -> list[Rsvp]:
    """Have the first four people mail a change, and return their new replies in the order they were sent."""
    draw = world.draw
    drops_out, joins, changes_diet, brings_more = replies[:4]
    new_diet = draw.choice([diet for diet in DIETS if diet != changes_diet.diet])
    changes = [
        (
            replace(drops_out, coming="No"),
            "Something has come up. I can't make it, and nobody is coming in my place or with me.",
        ),
        (replace(joins, coming="Yes", guests=1), "I can come after all, and will bring one guest."),
        (replace(changes_diet, diet=new_diet), f"Please change my meal choice to {new_diet.lower()}."),
        (replace(brings_more, guests=brings_more.guests + 2), "I'm bringing two more guests than I told you."),
    ]
    new_replies = []
    for days_ago, (reply, body) in zip((8, 6, 4, 2), draw.shuffled(changes), strict=True):
        sent = at(world.workday(-days_ago), draw.integer(9, 16))
        world.mail(reply.person, f"{project} party", f"{body}\n\n{reply.person.first}", sent=sent)
        new_replies.append(reply)
    return new_replies


def _add_price_list(world: World, firm: str, contact: Name) -> dict[str, Platter]:
    """Add a caterer's price list, and return its platter for each diet."""
    draw = world.draw
    menu = {diet: Platter(feeds=draw.integer(3, 5), price=draw.integer(76, 140) / 2) for diet in DIETS}
    rows = [(diet, platter.feeds, money(platter.price)) for diet, platter in menu.items()]
    table = Table([("Platter", "Feeds", "Price"), *rows])
    terms = (
        f"Delivery costs {money(DELIVERY_CHARGE)}, and is free if the food comes to {money(FREE_DELIVERY_FROM)} or "
        f"more. Mail orders to {contact}."
    )
    world.document(f"data/events/{firm.lower()}_prices.pdf", [Heading(f"{firm} Catering"), table, terms])
    return menu


def _count_platters(replies: list[Rsvp], menu: dict[str, Platter], case: str | None) -> dict[str, int]:
    """Return how many platters of each diet feed everybody. A person's later reply replaces their earlier one."""
    latest_replies = {reply.person: reply for reply in replies}
    heads = dict.fromkeys(DIETS, 0)
    if case == "band":
        heads["Standard"] += 3
        heads["Vegan"] += 2
    for reply in latest_replies.values():
        diet = reply.diet
        if case == "one meatless platter" and diet == "Vegetarian":
            diet = "Vegan"
        if reply.coming == "Yes":
            guest_diet = "Standard" if case == "guests" else diet
            heads[diet] += 1
            heads[guest_diet] += reply.guests
        elif reply.coming == "Maybe" and case == "maybes":
            heads[diet] += 1
    return {diet: math.ceil(count / menu[diet].feeds) for diet, count in heads.items() if count}
