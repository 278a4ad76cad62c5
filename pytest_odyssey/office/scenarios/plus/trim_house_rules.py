from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Item,
    Job,
    Quantity,
    World,
    at,
    dollars,
    scenario,
    spelled,
)

RULES = {
    "dogs": "Dogs are welcome on Fridays if they stay out of the kitchen.",
    "the fax": "The fax machine is for contracts only.",
    "the roof terrace": "The roof terrace closes in high winds.",
    "bicycles": "Bicycles may be carried up the back stairs.",
    "parcels": "Private parcels can be sent to the front desk.",
    "the piano": "The piano in the lobby may be played after five.",
    "umbrellas": "Loan umbrellas go back in the stand the next day.",
}


@scenario(apps=("word",), cases=("guests", "lost pass", "locking up", "review date"), tasks=7)
def trim_house_rules(world: World) -> Job:
    """Take two rules out of a document, and put one in."""
    draw = world.draw
    city, other = world.cities(2)
    path, topics = f"data/house_rules_{city.lower()}.docx", draw.shuffled(RULES)
    lines = [RULES[topic] for topic in draw.shuffled(topics)]
    world.document(path, [Heading(f"House rules: {city}"), *lines])
    world.document(
        f"data/house_rules_{other.lower()}.docx", [Heading(f"House rules: {other}"), *lines[:4]], needed=False
    )
    fee, closing, review = draw.integer(15, 45, 5), at(world.today, draw.integer(19, 21), 30), world.workday(60)
    guests = draw.integer(2, 6)
    options: dict[str, tuple[str, str, Item]] = {
        "guests": ("how many guests one person may bring", "Guest limit", Quantity(guests, "", per="unit")),
        "lost pass": ("what a lost pass costs", "Lost pass fee", dollars(fee)),
        "locking up": ("when the doors are locked", "Doors locked", closing.time()),
        "review date": ("when the rules will next be reviewed", "Next review", review),
    }
    what, label, value = options[world.case]
    words = spelled(value)
    world.say(f"The line about *{topics[0]}* can come out of the {city} house rules. Nobody has needed it in years.")
    second = world.revised(
        topics[1],
        topics[2],
        first=f"Strike the line on *{topics[1]}* from the {city} house rules.",
        then=f"People objected, so keep {topics[1]} in the {city} house rules. Drop the line on *{topics[2]}* instead.",
    )
    world.say(f"The {city} house rules need one new line at the end, saying *{what}*. Write it as *{label}: VALUE*.")
    world.say(f"In case you're wondering {what} in {city}: *{words}*.")
    world.aside(f"{other} wants to keep every one of its house rules, even the odd ones.")
    added = Content({label: value}, words="guests per person each up to maximum max most pm daily")
    return Job(
        f"[Please revise|Revise] the {city} house rules.",
        f"the {city} house rules",
        [Edited("the rules are revised", path, drops=[RULES[topics[0]], RULES[second]], adds=added)],
        f"In {path}, delete the lines on {topics[0]} and {second}, and add '{label}: {words}' at the end.",
    )
