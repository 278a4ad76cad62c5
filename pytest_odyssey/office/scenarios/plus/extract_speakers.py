from pytest_odyssey.office.authoring import Content, Heading, Job, Name, Quantity, Table, World, Written, scenario

Talk = tuple[Name, str, int, str]


@scenario(apps=("word",), cases=("long talks", "from one city", "unconfirmed", "longest first"), tasks=7)
def extract_speakers(world: World) -> Job:
    """List some of a programme's speakers in a new document."""
    draw = world.draw
    forum, other = world.projects(2)
    people, cities = world.people(9), world.cities(3)
    minutes, states = draw.sample(range(10, 65, 5), 9), draw.shuffled(["yes"] * 5 + ["no"] * 4)
    talks = [(who, draw.choice(cities), minutes[at], states[at]) for at, who in enumerate(people)]
    source = f"data/{forum.lower()}_forum_programme.docx"
    world.document(source, [Heading(f"{forum} forum"), Table([("Speaker", "From", "Minutes", "Confirmed"), *talks])])
    limit = sorted(minutes)[4]
    rule, picked = {
        "long talks": (f"who talk for {limit} minutes or more", [each for each in talks if each[2] >= limit]),
        "from one city": (f"who come from {cities[0]}", [each for each in talks if each[1] == cities[0]]),
        "unconfirmed": ("who have not confirmed", [each for each in talks if each[3] == "no"]),
        "longest first": ("who have confirmed, longest talk first", [each for each in talks if each[3] == "yes"]),
    }[world.case]
    world.require(3 <= len(picked) <= 5)
    dropped = draw.choice(picked or talks)[0]
    picked = sorted((each for each in picked if each[0] != dropped), key=lambda each: -each[2])
    old, new = (f"data/{name}.docx" for name in draw.sample(["speaker_list", "for_the_crew", "stage_sheet"], 2))

    world.say(f"The crew at the {forum} forum want a list of the speakers *{rule}*.")
    world.say(
        f"On the {forum} crew's list, give each a line with their *full name and minutes*, and mention nobody else "
        "at all."
    )
    world.say(f"*{dropped}* has pulled out of the {forum} forum, though the programme doesn't show it yet.")
    path = world.revised(
        old,
        new,
        first=f"Save the {forum} crew's list as *{old}*.",
        then=f"The {forum} crew have their own naming scheme, so call their list *{new}* instead.",
    )
    world.aside(f"For the {other} forum, the crew only wanted to know who needs a lectern.")
    content = Content(
        rows=[(who, Quantity(length, "minute")) for who, _, length, _ in picked],
        columns=("Speaker", "Minutes"),
        omits=[who for who in people if all(who != talk[0] for talk in picked)],
        ordered=world.case == "longest first",
        extras={
            "long talks": [f"{limit} minutes or more", f"{limit} minutes or longer", f"{limit}+ minutes"],
            "unconfirmed": ["unconfirmed", "not confirmed", "not yet confirmed"],
        }.get(world.case, []),
        words="speaker speak talk forum crew list minutes length duration long longer longest first "
        "confirmed presenter",
    )
    return Job(
        f"[Please make|Make] the list for the {forum} crew.",
        f"the {forum} forum",
        [Written("the list is written", path, content)],
        f"From {source}, write {path} with a line for each of the speakers {rule}: full name and minutes. "
        f"Leave out {dropped}, and mention nobody else.",
    )
