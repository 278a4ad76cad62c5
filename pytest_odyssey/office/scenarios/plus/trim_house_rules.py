"""Two lines are deleted from an office's house rules, and one is added at the end.

The user changes their mind about one of the two lines to delete. They give the new line's subject in one remark, and
its value in another.

Cases, by what the new line gives:
- guests: a number of guests.
- lost pass: a fee.
- locking up: a time of day.
- review date: a date.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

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


@scenario(
    apps=("word",),
    cases=("guests", "lost pass", "locking up", "review date"),
    tasks=7,
    lines_of_work=("premises", "staff", "legal"),
    opening=(
        "I reread {topic}, and parts are positively antique.",
        "Rules are added more often than they're removed.",
    ),
)
def trim_house_rules(world: World) -> Job:
    """Take two rules out of a document, and put one in."""
    draw = world.draw
    city, other_city = world.cities(2)

    # The files: this office's rules, and some of the same in another office's.
    path = f"data/house_rules_{city.lower()}.docx"
    topics = draw.shuffled(RULES)
    unused, old, new, *_ = topics  # `unused` always goes, and `new` goes in place of `old`
    lines = [RULES[topic] for topic in draw.shuffled(topics)]
    world.document(path, [Heading(f"House rules: {city}"), *lines])
    world.document(
        f"data/house_rules_{other_city.lower()}.docx", [Heading(f"House rules: {other_city}"), *lines[:4]], needed=False
    )

    # The new line of each case: what it is about, its label, and its value.
    fee = draw.integer(15, 45, step=5)
    closing = at(world.today, draw.integer(19, 21), 30)
    review = world.workday(60)
    guests = draw.integer(2, 6)
    options: dict[str, tuple[str, str, Item]] = {
        "guests": ("how many guests one person may bring", "Guest limit", Quantity(guests, "", per="unit")),
        "lost pass": ("what a lost pass costs", "Lost pass fee", dollars(fee)),
        "locking up": ("when the doors are locked", "Doors locked", closing.time()),
        "review date": ("when the rules will next be reviewed", "Next review", review),
    }
    description, label, value = options[world.case]
    value_in_words = spelled(value)

    # The chat.
    world.say(f"The line about *{unused}* can come out of the {city} house rules. Nobody has needed it in years.")
    struck = world.revised(
        old,
        new,
        first=f"Strike the line on *{old}* from the {city} house rules.",
        then=f"People objected, so keep {old} in the {city} house rules. Drop the line on *{new}* instead.",
    )
    world.say(
        f"The {city} house rules need one new line at the end, saying *{description}*. Write it as *{label}: VALUE*."
    )
    world.say(f"In case you're wondering {description} in {city}: *{value_in_words}*.")
    world.aside(f"{other_city} wants to keep every one of its house rules, even the odd ones.")

    # The check.
    added = Content({label: value}, allowed_words="guests per person each up to maximum max most pm daily")
    return Job(
        request=f"[Please revise|Revise] the {city} house rules.",
        topic=f"the {city} house rules",
        checks=[Edited("the rules are revised", path, drops=[RULES[unused], RULES[struck]], adds=added)],
        atomic=f"In {path}, delete the lines on {unused} and {struck}, and add '{label}: {value_in_words}' at the end.",
    )
