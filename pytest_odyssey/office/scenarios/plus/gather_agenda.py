"""The agenda of a staff forum is written from the items that five people mailed in.

One item is withdrawn, and the user later corrects whose it was. The forum's date comes from the calendar.

Cases:
- as they came: all the items, in the order of the mails.
- shortest first: all the items, by their length.
- attendees only: only the items of people who will attend.
- short items: only items of 20 minutes or less.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.office.authoring import Content, Job, Name, World, Written, at, scenario

TOPICS = ("Parking", "Canteen prices", "Laptop refresh", "Quiet hours", "Team photo", "Holiday cover")


@dataclass(frozen=True)
class ForumItem:
    """An item is a topic that someone has asked to put on the agenda."""

    sender: Name
    topic: str
    minutes: int


@scenario(
    apps=("email", "calendar", "word"),
    cases=("as they came", "shortest first", "attendees only", "short items"),
    tasks=8,
    lines_of_work=("meetings", "events", "staff"),
    opening=(
        "It's my turn to do the agenda for {topic}.",
        "Collecting the items is most of the work.",
    ),
)
def gather_agenda(world: World) -> Job:
    """Write an agenda from the items that people mailed in."""
    draw = world.draw
    city, other_city = world.cities(2)
    people = world.people(5)
    topics = draw.sample(TOPICS, 5)
    lengths = draw.sample([5, 10, 15, 20, 25], 5)
    items = [ForumItem(who, topic, minutes) for who, topic, minutes in zip(people, topics, lengths, strict=True)]
    attending = people[1:]

    # The workspace: two forums in the calendar, and one mail a day.
    start = at(world.workday(draw.integer(3, 8)), draw.integer(9, 15))
    note = f"Attending: {', '.join(draw.shuffled(attending))}"
    world.event([world.user], f"{city} staff forum", start, minutes=90, description=note)
    world.event([world.user], f"{other_city} staff forum", start + timedelta(days=7), minutes=90, needed=False)
    for position, item in enumerate(items):
        body = f"Please add this: {item.topic}. I need {item.minutes} minutes."
        world.mail(item.sender, f"Item for the {city} forum", body, sent=at(world.workday(position - 11), 11))

    # The chat.
    rule, picked = _pick_items(world.case, items, attending)
    old, new = (item.sender for item in draw.sample(picked, 2))
    path = f"data/agenda_{city.lower()}.docx"
    world.say(f"People mail me items for the {city} staff forum. Its agenda takes *{rule}*, and shows no others.")
    world.say(
        f"The {city} forum's agenda is *{path}*: *Date: DATE* from my calendar, then a line per item, by its own name."
    )
    withdrawer = world.revised(
        old,
        new,
        first=f"Whatever *{old}* sent for the {city} forum is withdrawn, so don't even mention it.",
        then=f"My mistake on the {city} forum: {old.first}'s item stays. It's *{new}* who withdrew.",
    )
    world.aside(f"The {other_city} forum has no agenda. They just talk until the tea runs out.")

    # The right answer, and its check.
    agenda = [item.topic for item in picked if item.sender != withdrawer]
    content = Content(
        {"Date": start.date()},
        rows=[(topic,) for topic in agenda],
        omits=[topic for topic in topics if topic not in agenda],
        ordered=world.case in ("as they came", "shortest first"),
        allowed_extras=[start.time()],
        allowed_words="agenda staff forum meeting discuss discussion cover topic",
    )
    return Job(
        request=f"[Please draw up|Draw up] the agenda for the {city} staff forum.",
        topic=f"the {city} forum",
        checks=[Written("the agenda is written", path, content)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Write {path}: 'Date: DATE' for the {city} staff forum from my calendar, then a line for "
        f"each item mailed to me for it, by its own name. Take {rule}, but not {withdrawer}'s. "
        "Mention no item that is left out.",
    )


def _pick_items(case: str, items: list[ForumItem], attending: list[Name]) -> tuple[str, list[ForumItem]]:
    """Return the case's rule in words, and the items that it picks, in their order."""
    if case == "as they came":
        return "all the items, in the order they were mailed", items
    if case == "shortest first":
        return "all the items, shortest first", sorted(items, key=lambda item: item.minutes)
    if case == "attendees only":
        rule = "only items from people whom my calendar shows attending"
        return rule, [item for item in items if item.sender in attending]
    return "only items of 20 minutes or less", [item for item in items if item.minutes <= 20]
