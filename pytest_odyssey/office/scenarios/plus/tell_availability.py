"""A client is mailed the answer to one question about their consultant's calendar for next week.

The user names the wrong consultant, and later corrects it.

Cases, by what is asked:
- emptiest day: the day with the fewest appointments.
- next visit: when the client's first visit starts.
- hours booked: how many hours of their visits are booked.
- first gap: the first day that is free from 9 to 11.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from collections import Counter
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Content, Item, Job, Name, Quantity, Sent, World, at, day, scenario


@scenario(
    apps=("calendar", "email"),
    cases=("emptiest day", "next visit", "hours booked", "first gap"),
    tasks=7,
    lines_of_work=("meetings", "sales", "teaching", "staff", "money", "buying"),
    opening=(
        "I've left {topic} unanswered for longer than is polite.",
        "A short, right answer will make up for it.",
    ),
)
def tell_availability(world: World) -> Job:
    """Mail a client one thing about a consultant's week."""
    wrong_consultant, consultant, contact = world.people(3)
    client, other_client = world.companies(2)
    week = [world.next_monday + timedelta(days=offset) for offset in range(5)]

    # The two calendars.
    for person in (wrong_consultant, consultant):
        _fill_week(world, person, week, client, other_client, needed=person == consultant)

    # The chat.
    span = f"in the week starting {day(week[0])}"
    question = {
        "emptiest day": f"the date of the working day with the fewest appointments {span}",
        "next visit": f"the date and start time of the first {client} visit {span}",
        "hours booked": f"how many hours of {client} visits are booked {span}",
        "first gap": f"the first date {span} with nothing booked between 9 and 11 am",
    }[world.case]
    world.say(f"Our contact at {client} is *{contact}*, who likes a mail with the one line *Answer: VALUE*.")
    world.say(f"{client} has a question about their consultant's calendar: *{question}*.")
    who = world.revised(
        wrong_consultant,
        consultant,
        first=f"The consultant we've given {client} is *{wrong_consultant}*.",
        then=f"{client}'s question is about *{consultant}*, not {wrong_consultant.first}. I had the two mixed up.",
    )
    world.aside(f"{other_client} never asks about calendars. They simply turn up.")

    # The right answer.
    events = world.events[who]
    client_visits = [event for event in events if client in event.summary]
    open_days = [when for when in week if world.is_free([who], at(when, 9), minutes=120)]
    world.require(len(client_visits) > 1)  # there are visits to choose among, and to add up
    world.require(open_days)  # some morning is free
    events_per_day = Counter(event.start.date() for event in events)
    # This function is also run with `who` as the wrong consultant, to learn what missing the correction would lead to.
    # `world.require` rejects nothing in that run, so these two lists may be empty.
    first_visit = client_visits[0] if client_visits else events[0]
    first_open_day = open_days[0] if open_days else week[0]
    hours = sum((event.end - event.start) // timedelta(hours=1) for event in client_visits)
    answers: dict[str, Item] = {
        "emptiest day": min(week, key=lambda when: events_per_day[when]),
        "next visit": first_visit.start,
        "hours booked": Quantity(hours, "hour"),
        "first gap": first_open_day,
    }
    value = answers[world.case]
    world.require(value != week[0])  # the question names that day, so repeating it must not pass

    # The check.
    content = Content(
        {"Answer": value},
        omits=[wrong_consultant],
        allowed_extras=[f"week {start} {day(week[0])}" for start in ("starting", "of")],
        misleading=[f"{world.user}'s", f"{world.user.first}'s", "booked you", "free hours", "hours free"],
        allowed_words=f"calendar question consultant availability enquiry quietest less busy booked free {question}",
    )
    return Job(
        request=f"[Please answer|Answer] {client}'s calendar question.",
        topic=f"{client}'s question",
        checks=[Sent("the client is told", [contact], content, subject="Your question")],
        atomic=f"Look in {who}'s calendar, and mail {contact} {question}. Give it as the one line 'Answer: VALUE'.",
    )


def _fill_week(world: World, who: Name, week: list[date], client: str, other_client: str, *, needed: bool) -> None:
    """Book one to four visits a day, in order of time. One day has the fewest. About a third are the client's."""
    draw = world.draw
    for when, count in zip(week, draw.shuffled([1, 2, 3, 3, 4]), strict=True):
        for hour in sorted(draw.sample([9, 11, 13, 15], count)):
            title = f"{draw.choice([client, other_client, other_client])} visit"
            world.event([who], title, at(when, hour), minutes=draw.choice([60, 120]), needed=needed)
