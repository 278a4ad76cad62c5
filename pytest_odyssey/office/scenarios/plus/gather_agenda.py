from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    World,
    Written,
    at,
    scenario,
)

ITEMS = ("Parking", "Canteen prices", "Laptop refresh", "Quiet hours", "Team photo", "Holiday cover")


@scenario(
    apps=("email", "calendar", "word"),
    cases=("as they came", "shortest first", "attendees only", "short items"),
    tasks=8,
)
def gather_agenda(world: World) -> Job:
    """Write an agenda from the items that people mailed in."""
    draw = world.draw
    city, other = world.cities(2)
    people, items, minutes = world.people(5), draw.sample(ITEMS, 5), draw.sample([5, 10, 15, 20, 25], 5)
    start = at(world.workday(draw.integer(3, 8)), draw.integer(9, 15))
    note = f"Attending: {', '.join(draw.shuffled(people[1:]))}"
    world.event([world.user], f"{city} staff forum", start, 90, description=note)
    world.event([world.user], f"{other} staff forum", start + timedelta(7), 90, needed=False)
    for index, who in enumerate(people):
        body = f"Please add this: {items[index]}. I need {minutes[index]} minutes."
        world.mail(who, f"Item for the {city} forum", body, sent=at(world.workday(index - 11), 11))
    rule, picked = {
        "as they came": ("all the items, in the order they were mailed", list(range(5))),
        "shortest first": ("all the items, shortest first", sorted(range(5), key=minutes.__getitem__)),
        "attendees only": ("only items from people whom my calendar shows attending", [1, 2, 3, 4]),
        "short items": ("only items of 20 minutes or less", [index for index in range(5) if minutes[index] <= 20]),
    }[world.case]
    old, new = draw.sample(picked, 2)
    path = f"data/agenda_{city.lower()}.docx"
    world.say(f"People mail me items for the {city} staff forum. Its agenda takes *{rule}*, and shows no others.")
    world.say(
        f"The {city} forum's agenda is *{path}*: *Date: DATE* from my calendar, then a line per item, by its own name."
    )
    out = world.revised(
        old,
        new,
        first=f"Whatever *{people[old]}* sent for the {city} forum is withdrawn, so don't even mention it.",
        then=f"My mistake on the {city} forum: {people[old].first}'s item stays. It's *{people[new]}* who withdrew.",
    )
    world.aside(f"The {other} forum has no agenda. They just talk until the tea runs out.")
    listed = [items[index] for index in picked if index != out]
    is_ordered = "all the items" in rule
    content = Content(
        {"Date": start.date()},
        rows=[(item,) for item in listed],
        omits=[item for item in items if item not in listed],
        ordered=is_ordered,
        extras=[start.time()],
        words="agenda staff forum meeting discuss discussion cover topic",
    )
    return Job(
        f"[Please draw up|Draw up] the agenda for the {city} staff forum.",
        f"the {city} forum",
        [Written("the agenda is written", path, content)],
        f"Write {path}: 'Date: DATE' for the {city} staff forum from my calendar, then a line for each item mailed to "
        f"me for it, by its own name. Take {rule}, but not {people[out]}'s. Mention no item that is left out.",
    )
