"""The user wants some of a programme's speakers listed in a new document, each with the length of their talk.

One of them has pulled out, which only the chat says. The file's name is revised in the chat. The case says whom to
list:

- long talks: those whose talk has at least a given length.
- from one city: those from one of three cities.
- unconfirmed: those who have not confirmed.
- longest first: those who have confirmed, by the length of their talk.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from statistics import median_low

from pytest_odyssey.office.authoring import Content, Heading, Job, Name, Quantity, Table, World, Written, scenario


@dataclass(frozen=True)
class ForumTalk:
    """A talk is one row of the programme."""

    speaker: Name
    city: str
    minutes: int
    confirmed: str
    """The word "yes" or "no", as the programme shows it."""


@scenario(
    apps=("word",),
    cases=("long talks", "from one city", "unconfirmed", "longest first"),
    tasks=7,
    lines_of_work=("events", "meetings"),
    opening=(
        "The sound crew for {topic} have been on the phone.",
        "It pays to keep the crew on your side.",
    ),
)
def extract_speakers(world: World) -> Job:
    """List some of a programme's speakers in a new document."""
    draw = world.draw

    # The people and the programme. No two talks have the same length.
    forum, other_forum = world.projects(2)
    speakers = world.people(9)
    cities = world.cities(3)
    lengths = draw.sample(range(10, 65, 5), 9)
    confirmations = draw.shuffled(["yes"] * 5 + ["no"] * 4)
    talks = [
        ForumTalk(speaker, draw.choice(cities), minutes, confirmed)
        for speaker, minutes, confirmed in zip(speakers, lengths, confirmations, strict=True)
    ]
    rows = [(talk.speaker, talk.city, talk.minutes, talk.confirmed) for talk in talks]
    source = f"data/{forum.lower()}_forum_programme.docx"
    world.document(source, [Heading(f"{forum} forum"), Table([("Speaker", "From", "Minutes", "Confirmed"), *rows])])

    # The case's rule, the talks that it picks, and the phrases in which the list may restate it.
    phrases = []
    if world.case == "long talks":
        limit = median_low(lengths)
        rule = f"who talk for {limit} minutes or more"
        picked = [talk for talk in talks if talk.minutes >= limit]
        phrases = [f"{limit} minutes or more", f"{limit} minutes or longer", f"{limit}+ minutes"]
    elif world.case == "from one city":
        rule = f"who come from {cities[0]}"
        picked = [talk for talk in talks if talk.city == cities[0]]
    elif world.case == "unconfirmed":
        rule = "who have not confirmed"
        picked = [talk for talk in talks if talk.confirmed == "no"]
        phrases = ["unconfirmed", "not confirmed", "not yet confirmed", "to confirm", "still to confirm"]
        phrases += ["yet to confirm", "awaiting confirmation", "without confirmation"]
    else:
        rule = "who have confirmed, longest talk first"
        picked = [talk for talk in talks if talk.confirmed == "yes"]
    # Several speakers must be left once one has pulled out, and the rule must leave several out.
    world.require(3 <= len(picked) <= 5)

    # The right answer. This scenario is also run, with `require` switched off, to pad other tasks' chats.
    # `picked` may then be empty.
    pulled_out = draw.choice(picked or talks).speaker
    listed = [talk for talk in picked if talk.speaker != pulled_out]
    listed.sort(key=lambda talk: talk.minutes, reverse=True)

    # What is said in the chat.
    old, new = (f"data/{name}.docx" for name in draw.sample(["speaker_list", "for_the_crew", "stage_sheet"], 2))
    world.say(f"The crew at the {forum} forum want a list of the speakers *{rule}*.")
    world.say(
        f"On the {forum} crew's list, give each a line with their *full name and minutes*, and mention nobody else "
        "at all."
    )
    world.say(f"*{pulled_out}* has pulled out of the {forum} forum, though the programme doesn't show it yet.")
    path = world.revised(
        old,
        new,
        first=f"Save the {forum} crew's list as *{old}*.",
        then=f"The {forum} crew have their own naming scheme, so call their list *{new}* instead.",
    )
    world.aside(f"For the {other_forum} forum, the crew only wanted to know who needs a lectern.")

    # The checks.
    opposite_of_the_rule = ["yet", "awaiting"] if world.case == "longest first" else ["confirmed"]
    content = Content(
        rows=[(talk.speaker.in_full, Quantity(talk.minutes, "minute")) for talk in listed],
        columns=("Speaker", "Minutes"),
        omits=[talk.speaker for talk in talks if talk not in listed],
        ordered=world.case == "longest first",
        allowed_extras=phrases,
        misleading=[*opposite_of_the_rule, "outside", "over their", "overrun"],
        allowed_words="speaker speak talk forum crew list minutes length duration long longer longest first "
        "presenter timing slot",
    )
    return Job(
        request=f"[Please make|Make] the list for the {forum} crew.",
        topic=f"the {forum} forum",
        checks=[Written("the list is written", path, content)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From {source}, write {path} with a line for each of the speakers {rule}: full name and minutes. "
        f"Leave out {pulled_out}, and mention nobody else.",
    )
