from dataclasses import dataclass, replace
from datetime import datetime, timedelta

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
    speaker: Name
    title: str
    minutes: int


@scenario(apps=("email", "word", "pdf"), cases=("length limit", "coffee", "withdrawal", "late train", "hard stop"))
def conference_programme(world: World) -> Job:
    """Turn speakers' mails, and their second thoughts, into a timed running order."""
    draw, case = world.draw, world.case
    city, other_city = world.cities(2)
    printer, stranger, *speakers = world.people(8)
    forum, titles = f"the {city} forum", draw.shuffled(TITLES)
    talks = [ConferenceTalk(*each) for each in zip(speakers, titles, draw.sample(range(15, 56, 5), 6), strict=False)]
    for each in talks:
        body = f"{draw.choice(OFFERS).format(each.title, each.minutes)}\n\n{each.speaker}"
        world.mail(
            each.speaker,
            f"{city} forum: my talk",
            body,
            sent=at(world.workday(-draw.integer(5, 9)), draw.integer(8, 17), draw.integer(0, 59)),
        )
    world.mail(stranger, f"{other_city} forum: my talk", OFFERS[0].format(titles[6], 30), needed=False)
    talks[1], talks[2] = replace(talks[1], title=titles[7]), replace(talks[2], minutes=talks[2].minutes + 10)
    changes = {
        1: f'I have renamed my talk to "{titles[7]}". The length is the same.',
        2: "I did a dry run and need ten minutes more than I said.",
    }
    changes |= {3: "I am sorry, but I can no longer come and must withdraw my talk."} if case == "withdrawal" else {}
    for number, body in changes.items():
        world.mail(
            speakers[number], f"{city} forum: a change", body, sent=at(world.workday(-number), draw.integer(9, 16))
        )

    gap, (old, new) = (
        draw.choice([5, 10]),
        (at(world.today, 9) + timedelta(minutes=each) for each in draw.sample([0, 15, 30, 45], 2)),
    )
    world.say(f"Speakers for {forum} have mailed me their titles and lengths. Go by the *latest word* from each.")
    world.say(f"*{speakers[0]}* opens {forum}. The rest follow in *alphabetical order of last name*.")
    opens = world.revised(
        old,
        new,
        first=f"The first talk at {forum} starts at *{clock(old)}*.",
        then=f"The venue has changed its hours for {forum}, and we now begin at *{clock(new)}*.",
    )
    world.say(f"[Allow|Leave] *{gap} minutes* between talks at {forum}, to change over.")
    stop = at(world.today, 12, 45)
    world.say(
        {
            "length limit": (
                f"Apart from the opening one, no talk at {forum} gets more than *30 minutes*, whatever they asked for."
            ),
            "coffee": (
                f"After the *third talk* at {forum} there's a *25-minute* coffee break, which takes the place of that "
                "changeover."
            ),
            "withdrawal": f"If anyone pulls out of {forum}, *close the gap* and don't mention them on the programme.",
            "late train": (
                f"*{speakers[4]}* is coming to {forum} on a late train, so make an exception and put that talk *last*."
            ),
            "hard stop": (
                f"We lose the hall for {forum} at *{clock(stop)}*. Cut talks from the end until the last one is over "
                "by then, and don't mention those."
            ),
        }[case]
    )
    path = f"data/events/{city.lower()}_programme"
    world.say(
        f"The programme for {forum} goes in *{path}.docx*: a line per talk with its speaker, title and start time, "
        "in order. No "
        "end times."
    )
    world.say(f"*{printer}* prints the programme for {forum}. Mail over just a PDF of it, saved as *{path}.pdf*.")
    world.aside(f"At the {other_city} forum we'll go shortest talk first, with a quarter of an hour between them.")

    def timed(rule: str) -> list[tuple[ConferenceTalk, datetime]]:
        rest = [each for each in talks[1:] if not (rule == "withdrawal" and each is talks[3])]
        rest.sort(key=lambda each: (rule == "late train" and each is talks[4], each.speaker.last))
        slots, when = [], opens
        for number, each in enumerate([talks[0], *rest]):
            end = when + timedelta(minutes=min(each.minutes, 30) if rule == "length limit" and number else each.minutes)
            if rule == "hard stop" and end > stop:
                break
            slots.append((each, when))
            when = end + timedelta(minutes=25 if rule == "coffee" and number == 2 else gap)
        return slots

    slots = timed(case)
    world.require(slots != timed("") and len(slots) >= 4)
    absent = [stranger, titles[1], *(each.speaker for each in talks if each not in [talk for talk, _ in slots])]
    rows = [(talk.speaker, talk.title, start.time()) for talk, start in slots]
    third, third_starts = slots[2]
    coffee = [(third_starts + timedelta(minutes=third.minutes)).time()] if case == "coffee" else []
    programme = Content(
        rows=rows,
        columns=("Speaker", "Title", "Start"),
        omits=absent,
        ordered=True,
        extras=coffee,
        words="programme program forum talk speaker start begin running order schedule welcome coffee break"
        " presented session",
    )
    note = Content(words="programme program forum print printing printer arrange run final running order")
    return Job(
        request=f"[Please put together|Go ahead and finish|I need] the programme for {forum}.",
        topic=forum,
        checks=[
            Written("the programme is written", f"{path}.docx", programme),
            Converted("the programme has a PDF", f"{path}.pdf", f"{path}.docx"),
            Sent("the printer has it", [printer], note, "Programme", attachments=[f"{path}.pdf"]),
        ],
    )
