"""The user wants a forum's programme written from six speakers' mails, and sent to the printer as a PDF.

One speaker has since renamed their talk, and another needs more time. The opening time is revised in the chat. Each
case adds a rule:

- length limit: no talk but the first gets more than 30 minutes.
- coffee: a break follows the third talk.
- withdrawal: one speaker has pulled out by mail.
- late train: one talk goes last.
- hard stop: talks that would end after the hall closes are cut.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead. `world.require` draws the task again unless its condition holds.
"""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Converted,
    Job,
    Name,
    Sent,
    World,
    Written,
    at,
    clock,
    scenario,
)

TITLES = (
    "Lessons from a failed launch",
    "Designing for slow networks",
    "What surveys hide",
    "Hiring without puzzles",
    "The cost of a queue",
    "Maps that mislead",
    "Repair before replacement",
    "Teaching with stories",
    "Small data, big choices",
)
OFFERS = (
    'My talk is called "{}" and takes {} minutes.',
    'Happy to speak. The title is "{}", and I need {} minutes.',
    'Please list me with "{}". It runs to {} minutes, questions included.',
)


@dataclass(frozen=True)
class ConferenceTalk:
    """A talk has the title and the length that its speaker asked for."""

    speaker: Name
    title: str
    minutes: int


@dataclass(frozen=True)
class ProgrammeSlot:
    """A slot is the time that the programme gives to a talk."""

    talk: ConferenceTalk
    start: datetime
    end: datetime


@scenario(
    apps=("email", "word", "pdf"),
    cases=("length limit", "coffee", "withdrawal", "late train", "hard stop"),
    lines_of_work=("events", "meetings"),
    opening=(
        "There's still no programme for {topic}, and people have begun to ask.",
        "A running order is quick to make once the rules are fixed.",
    ),
)
def conference_programme(world: World) -> Job:
    """Turn speakers' mails, and their second thoughts, into a timed running order."""
    draw, case = world.draw, world.case

    # The people and their mails. The stranger offers a talk to another forum. Five of the six speakers have a role,
    # though `withdraws` and `comes_late` play theirs in one case each.
    city, other_city = world.cities(2)
    printer, stranger, *speakers = world.people(8)
    opener, renames, extends, withdraws, comes_late, _ = speakers
    forum = f"the {city} forum"
    *titles, strangers_title, new_title, _ = draw.shuffled(TITLES)
    talks = _mail_offers(world, city, speakers, titles)
    world.mail(stranger, f"{other_city} forum: my talk", OFFERS[0].format(strangers_title, 30), needed=False)

    # Their second thoughts.
    old_title = talks[renames].title
    talks[renames] = replace(talks[renames], title=new_title)
    talks[extends] = replace(talks[extends], minutes=talks[extends].minutes + 10)
    changes = {
        renames: f'I have renamed my talk to "{new_title}". The length is the same.',
        extends: "I did a dry run and need ten minutes more than I said.",
    }
    if case == "withdrawal":
        changes[withdraws] = "I am sorry, but I can no longer come and must withdraw my talk."
    for days_ago, (speaker, body) in enumerate(changes.items(), 1):
        world.mail(speaker, f"{city} forum: a change", body, sent=at(world.workday(-days_ago), draw.integer(9, 16)))

    # What is said in the chat. Only the times of day matter, so they are all put on today's date.
    gap = draw.choice([5, 10])
    old, new = (at(world.today, 9, minute) for minute in draw.sample([0, 15, 30, 45], 2))
    world.say(f"Speakers for {forum} have mailed me their titles and lengths. Go by the *latest word* from each.")
    world.say(f"*{opener}* opens {forum}. The rest follow in *alphabetical order of last name*.")
    opens = world.revised(
        old,
        new,
        first=f"The first talk at {forum} starts at *{clock(old)}*.",
        then=f"The venue has changed its hours for {forum}, and we now begin at *{clock(new)}*.",
    )
    world.say(f"[Allow|Leave] *{gap} minutes* between talks at {forum}, to change over.")
    stop = at(world.today, 12, 45)
    rules = {
        "length limit": f"Apart from the opening one, no talk at {forum} gets more than *30 minutes*, whatever they "
        "asked for.",
        "coffee": f"After the *third talk* at {forum} there's a *25-minute* coffee break, which takes the place of "
        "that changeover.",
        "withdrawal": f"If anyone pulls out of {forum}, *close the gap* and don't mention them on the programme.",
        "late train": f"*{comes_late}* is coming to {forum} on a late train, so make an exception and put that talk "
        "*last*.",
        "hard stop": f"We lose the hall for {forum} at *{clock(stop)}*. Cut talks from the end until the last one is "
        "over by then, and don't mention those.",
    }
    world.say(rules[case])
    path = f"data/events/{city.lower()}_programme"
    world.say(
        f"The programme for {forum} goes in *{path}.docx*: a line per talk with its speaker, title and start time, "
        "in order. No end times."
    )
    world.say(f"*{printer}* prints the programme for {forum}. Mail over just a PDF of it, saved as *{path}.pdf*.")
    world.aside(f"At the {other_city} forum we'll go shortest talk first, with a quarter of an hour between them.")

    # The right answer.
    later_talks = [talk for talk in talks.values() if talk.speaker != opener]
    usual_order = [talks[opener], *sorted(later_talks, key=lambda talk: talk.speaker.last)]
    order = list(usual_order)
    if case == "withdrawal":
        order.remove(talks[withdraws])
    elif case == "late train":
        order.remove(talks[comes_late])
        order.append(talks[comes_late])
    slots = _schedule(order, opens, gap, case)
    if case == "hard stop":
        slots = [slot for slot in slots if slot.end <= stop]
    rows = _programme_rows(slots)
    # An agent that misses the case's rule must get a different programme.
    world.require(rows != _programme_rows(_schedule(usual_order, opens, gap, case=None)))
    # A hard stop must leave enough talks to make a programme.
    world.require(len(slots) >= 4)

    # The checks. The programme may say when the coffee break starts.
    scheduled = [slot.talk.speaker for slot in slots]
    left_out = [speaker for speaker in speakers if speaker not in scheduled]
    programme = Content(
        rows=rows,
        columns=("Speaker", "Title", "Start"),
        omits=[stranger, old_title, *left_out],
        ordered=True,
        allowed_extras=[slots[2].end.time()] if case == "coffee" else [],
        allowed_words="programme program forum talk speaker start begin running order schedule welcome coffee break "
        "presented session open close speak present guest",
    )
    note = Content(allowed_words="programme program forum print printing printer arrange run final running order")
    return Job(
        request=f"[Please put together|Go ahead and finish|I need] the programme for {forum}.",
        topic=forum,
        checks=[
            Written("the programme is written", f"{path}.docx", programme),
            Converted("the programme has a PDF", f"{path}.pdf", f"{path}.docx"),
            Sent("the printer has it", [printer], note, "Programme", attachments=[f"{path}.pdf"]),
        ],
    )


def _mail_offers(world: World, city: str, speakers: list[Name], titles: list[str]) -> dict[Name, ConferenceTalk]:
    """Have each speaker mail the offer of a talk, and return the talks by speaker."""
    draw = world.draw
    lengths = draw.sample(range(15, 56, 5), len(speakers))
    talks = {}
    for speaker, title, minutes in zip(speakers, titles, lengths, strict=True):
        offer = draw.choice(OFFERS).format(title, minutes)
        sent = at(world.workday(-draw.integer(5, 9)), draw.integer(8, 17), draw.integer(0, 59))
        world.mail(speaker, f"{city} forum: my talk", f"{offer}\n\n{speaker}", sent=sent)
        talks[speaker] = ConferenceTalk(speaker, title, minutes)
    return talks


def _schedule(talks: list[ConferenceTalk], opens: datetime, gap: int, case: str | None) -> list[ProgrammeSlot]:
    """Return a slot for each talk in turn, with `gap` minutes between them."""
    slots = []
    start = opens
    for number, talk in enumerate(talks, 1):
        minutes = talk.minutes
        if case == "length limit" and number > 1:
            minutes = min(minutes, 30)
        end = start + timedelta(minutes=minutes)
        slots.append(ProgrammeSlot(talk, start, end))
        pause = 25 if case == "coffee" and number == 3 else gap
        start = end + timedelta(minutes=pause)
    return slots


def _programme_rows(slots: list[ProgrammeSlot]) -> list[tuple[Name, str, time]]:
    return [(slot.talk.speaker, slot.talk.title, slot.start.time()) for slot in slots]
