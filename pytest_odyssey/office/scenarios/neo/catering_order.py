from dataclasses import dataclass, replace

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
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


@dataclass(frozen=True)
class Rsvp:
    who: Name
    coming: str
    guests: int
    diet: str


@scenario(apps=("email", "pdf", "excel"), cases=("maybes", "band", "guests", "late changes", "one meatless platter"))
def catering_order(world: World) -> Job:
    """Count heads by diet from a list that later mails overtake, and order whole platters."""
    draw, case = world.draw, world.case
    [project, other_project], firms, contacts = world.projects(2), world.companies(2), world.people(2)
    party, people = f"the {project} party", world.people(15)
    people.append(world.namesake(people[0]))
    answers = ["Yes", "No", "Yes", "Yes", *draw.shuffled(["Yes"] * 8 + ["Maybe"] * 3 + ["No"])]
    listed = [
        Rsvp(who, answer, draw.choice([0, 0, 1, 2]), draw.choice(["Standard", *DIETS]))
        for who, answer in zip(people, answers, strict=True)
    ]
    rows = [[each.who, each.coming, each.guests, each.diet] for each in draw.shuffled(listed)]
    world.table(
        f"data/events/{project.lower()}_replies.xlsx",
        "Replies",
        ["Name", "Coming", "Extra guests", "Diet"],
        rows,
        title=f"Replies up to {day(world.workday(-9))}",
    )
    diet = draw.choice([each for each in DIETS if each != listed[2].diet])
    changes = [
        (
            replace(listed[0], coming="No"),
            "Something has come up. I can't make it, and nobody is coming in my place or with me.",
        ),
        (replace(listed[1], coming="Yes", guests=1), "I can come after all, and will bring one guest."),
        (replace(listed[2], diet=diet), f"Please change my meal choice to {diet.lower()}."),
        (replace(listed[3], guests=listed[3].guests + 2), "I'm bringing two more guests than I told you."),
    ]
    changes = draw.shuffled(changes)
    for number, (reply, body) in enumerate(changes):
        world.mail(
            reply.who,
            f"{project} party",
            f"{body}\n\n{reply.who.first}",
            sent=at(world.workday(2 * number - 8), draw.integer(9, 16)),
        )
    world.mail(people[5], f"{other_project} dinner", "Sorry, I can't come to this one.", needed=False)
    menus = [_menu(world, firm, contact) for firm, contact in zip(firms, contacts, strict=True)]

    chosen = world.revised(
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
    world.say(
        {
            "maybes": f"To be safe, treat a *maybe* for {party} as coming too, but *without their guests*.",
            "band": (
                f"The band at {party} eats too. That's five more people, *three standard and two vegan*, who aren't "
                "on any list."
            ),
            "guests": f"Those who only said *maybe* to {party} get no food, and neither do their guests.",
            "late changes": (
                f"The last day for changes to {party} is *{day(deadline)}*. A mail sent that day still counts, but "
                "ignore any "
                "later one."
            ),
            "one meatless platter": (
                f"Skip the vegetarian platter for {party} and count *vegetarians in with the vegans*."
            ),
        }[case]
    )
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

    def platters(rule: str, mails: int) -> dict[str, int]:
        latest = {each.who: each for each in [*listed, *(reply for reply, _ in changes[:mails])]}
        heads = _heads(list(latest.values()), rule)
        return {diet: -(-heads[diet] // menus[chosen][diet][0]) for diet in DIETS if heads[diet]}

    order = platters(case, 3 if case == "late changes" else 4)
    world.require(order not in (platters("", 4), platters(case, 0)))
    lines = [(diet, count, cents(count * menus[chosen][diet][1])) for diet, count in order.items()]
    food = cents(sum(cost for _, _, cost in lines))
    total = cents(food + 35 * (food < 400))
    letter = Content(
        {"Total": dollars(total)},
        extras=[firms[chosen], *([dollars(35)] if food < 400 else [])],
        words="order place food catering party platter workbook including incl delivery charge",
    )
    return Job(
        request=f"[Please order|Go ahead and order|Time to order] the food for {party}.",
        topic=party,
        checks=[
            Rows("the order is drawn up", path, None, ["Diet", "Platters", "Cost"], lines),
            Sent("the caterer has the order", [contacts[chosen]], letter, "Our order", attachments=[path]),
        ],
    )


def _menu(world: World, firm: str, contact: Name) -> dict[str, tuple[int, float]]:
    """By diet, how many a platter feeds and what it costs."""
    menu = {diet: (world.draw.integer(3, 5), world.draw.integer(76, 140) / 2) for diet in DIETS}
    table = Table(
        [("Platter", "Feeds", "Price"), *((diet, feeds, money(price)) for diet, (feeds, price) in menu.items())]
    )
    terms = f"Delivery costs $35, and is free if the food comes to $400 or more. Mail orders to {contact}."
    world.document(f"data/events/{firm.lower()}_prices.pdf", [Heading(f"{firm} Catering"), table, terms])
    return menu


def _heads(replies: list[Rsvp], rule: str) -> dict[str, int]:
    heads = dict(zip(DIETS, (3, 0, 2) if rule == "band" else (0, 0, 0), strict=True))
    for each in replies:
        diet = "Vegan" if rule == "one meatless platter" and each.diet == "Vegetarian" else each.diet
        if each.coming == "Yes":
            heads[diet] += 1
            heads["Standard" if rule == "guests" else diet] += each.guests
        elif each.coming == "Maybe" and rule == "maybes":
            heads[diet] += 1
    return heads
