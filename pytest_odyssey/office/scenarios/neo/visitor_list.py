"""Reception gets a list of when each outside guest is due on a partner day.

The guests are named in the bookings of two rooms, and some have two meetings. Each is due some minutes before their
first. That number of minutes is revised in the chat.

Cases:
- by video: one guest joins their first meeting by video, which is no visit.
- own pass: the guest from one firm has a pass, and is not listed.
- lab briefing: a guest whose first meeting is in the lab is due 30 minutes earlier.
- doors open: nobody is due before reception opens.
- called off: one meeting was called off, and brings nobody in.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Content, Job, Name, World, Written, at, scenario

LIST = "data/reception_list.docx"


@dataclass(frozen=True)
class GuestMeeting:
    """A guest meeting is a booking of a room that names people from outside."""

    place: str
    title: str
    start: datetime
    guests: list[Name]


@scenario(
    apps=("calendar", "word"),
    cases=("by video", "own pass", "lab briefing", "doors open", "called off"),
    lines_of_work=("events", "premises", "meetings"),
    opening=(
        "Reception has asked, quite firmly, who to expect for {topic}.",
        "It's wise to keep reception happy.",
    ),
)
def visitor_list(world: World) -> Job:
    """Tell reception when each outside guest is due, from the bookings of two rooms."""
    draw = world.draw
    occasion, other_occasion, room_name, lab_name = world.projects(4)
    room = f"{room_name} Room"
    lab = f"{lab_name} Lab"
    host, *guests = world.people(8)
    stranger = world.namesake(guests[0])  # a namesake shares only the first name
    firms = dict(zip([*guests, stranger], world.companies(8), strict=True))
    when = world.next_monday + timedelta(days=draw.integer(0, 3))

    # The day's meetings. Three of the cases turn on the contract review, and one of its two guests comes back later.
    returning_guest = guests[3]
    review_only_guest = guests[4]
    pricing = GuestMeeting(room, "Pricing talks", at(when, 9), [guests[0], guests[1]])
    trial = GuestMeeting(lab, "Product trial", at(when, 10, draw.choice([15, 30])), [guests[2], guests[0]])
    review = GuestMeeting(
        room, "Contract review", at(when, 11, draw.choice([30, 45])), [returning_guest, review_only_guest]
    )
    testing = GuestMeeting(lab, "Sample testing", at(when, 13, draw.choice([0, 30])), [guests[5]])
    update = GuestMeeting(room, "Partner update", at(when, 15, draw.choice([0, 15])), [guests[6], returning_guest])
    meetings = [pricing, trial, review, testing, update]

    # The rooms' calendars, which also have a meeting without guests, and a namesake's visit on the next day.
    review_notes = {
        "by video": f" {returning_guest.first} joins this one by video.",
        "called off": " Called off by the host.",
    }
    for meeting in meetings:
        listed = " and ".join(f"{who} ({firms[who]})" for who in meeting.guests)
        description = f"Host: {host}. Guests: {listed}."
        if meeting is review:
            description += review_notes.get(world.case, "")
        world.event([meeting.place], meeting.title, meeting.start, minutes=60, description=description)
    world.event([room], "Staff briefing", at(when, 13), minutes=45, description=f"Host: {host}. Staff only.")
    world.event(
        [room],
        "Audit",
        at(when + timedelta(days=1), 9),
        minutes=60,
        description=f"Guests: {stranger} ({firms[stranger]}).",
    )

    # The chat.
    matter = f"the {occasion} partner day"
    world.say(f"The {occasion} partner day is on *<{when}>*.")
    world.say(f"Who's visiting on {matter} is all in the calendars of the *{room}* and the *{lab}*.")
    old, new = draw.sample([10, 15, 20, 25], 2)
    minutes_early = world.revised(
        old,
        new,
        first=f"Guests on {matter} are due at reception *{old} minutes* before their first meeting here.",
        then=f"Security rang about {matter}: guests are due *{new} minutes* before their first meeting here.",
    )
    world.say(
        f"Reception's list for {matter} goes in *{LIST}*: each guest's full name and when they're due, "
        "one line per guest. No other names or times."
    )
    pass_firm = firms[review_only_guest]
    rules = {
        "by video": f"Joining a meeting *by video* on {matter} isn't a visit, so it doesn't count for that guest.",
        "own pass": f"People from *{pass_firm}* have passes, so keep them off the list for {matter}.",
        "lab briefing": f"On {matter}, anyone whose first meeting is in the lab is due another *30 minutes* earlier.",
        "doors open": f"Reception opens at *8:55 am* on {matter}. Anyone due sooner is listed for then.",
        "called off": f"A meeting that was *called off* on {matter} brings nobody in, even if the room is blocked.",
    }
    world.say(rules[world.case])
    world.aside(f"For the {other_occasion} open evening reception only wants a headcount, an hour ahead.")

    # The right answer: take out whoever the rule excuses, and time each guest by their first meeting that is left.
    if world.case == "by video":
        review.guests.remove(returning_guest)
    elif world.case == "own pass":
        review.guests.remove(review_only_guest)
    elif world.case == "called off":
        meetings.remove(review)
    due: dict[Name, datetime] = {}
    for meeting in meetings:
        arrival = meeting.start - timedelta(minutes=minutes_early)
        if world.case == "lab briefing" and meeting.place == lab:
            arrival -= timedelta(minutes=30)
        elif world.case == "doors open":
            arrival = max(arrival, at(when, 8, 55))
        for who in meeting.guests:
            due.setdefault(who, arrival)

    # The check.
    lines = [(who.in_full, start.time()) for who, start in due.items()]
    absent = [who for who in (*guests, stranger, host) if who not in due]
    content = Content(
        rows=lines,
        columns=("Guest", "Due"),
        omits=absent,
        misleading=["leave", "departure", "meeting", "before", "after"],
        allowed_words="guest visitor reception list partner arrival arrive arriving expect expected",
    )
    return Job(
        request=f"[Please make|Could you write] reception's list for {matter}.",
        topic=matter,
        checks=[Written("each guest is listed with their time", LIST, content)],
    )
