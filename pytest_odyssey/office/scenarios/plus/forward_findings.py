from pytest_odyssey.office.authoring import Content, Heading, Job, Sent, Several, Table, World, money, scenario

FAULTS = (
    "loose handrail",
    "blocked exit",
    "frayed cable",
    "dim stairwell",
    "leaking tap",
    "missing label",
    "cracked tile",
)


@scenario(apps=("word", "email"), cases=("serious", "one floor", "still open", "costly"), tasks=7)
def forward_findings(world: World) -> Job:
    """Mail the caretaker some of the findings of a safety walk."""
    draw = world.draw
    city, other = world.cities(2)
    caretaker, boss = world.people(2)
    codes, costs = world.codes("SW", len(FAULTS)), draw.sample(range(40, 900, 20), len(FAULTS))
    rows = [
        (code, fault, draw.integer(1, 3), draw.choice(["serious", "minor"]), draw.choice(["open", "fixed"]), cost)
        for code, fault, cost in zip(codes, draw.shuffled(FAULTS), costs, strict=True)
    ]
    path, header = f"data/safety_walk_{city.lower()}.docx", ("Ref", "Finding", "Floor", "Rating", "State", "Cost")
    world.document(path, [Heading(f"Safety walk, {city}"), Table([header, *rows])])
    limit = sorted(costs)[3]
    rule, picked = {
        "serious": ("rated serious, fixed or not", [row for row in rows if row[3] == "serious"]),
        "one floor": ("on floor 2, fixed or not", [row for row in rows if row[2] == 2]),
        "still open": ("that are still open", [row for row in rows if row[4] == "open"]),
        "costly": (f"that cost more than {money(limit)}, fixed or not", [row for row in rows if row[5] > limit]),
    }[world.case]
    world.require(2 <= len(picked) <= 4)
    subject = f"{draw.choice(['Walkround', 'Repairs list', 'For your rounds'])} {city}"
    world.say(f"*{caretaker}* should get a mail on the {city} safety walk, with the line *Findings: REFERENCES*.")
    world.say(f"From the {city} safety walk, pass on the findings *{rule}*, and no others. Attach nothing.")
    world.say(f"The mail on the {city} safety walk must have the subject *{subject}*, or it gets filtered out.")
    cc = world.revised(
        [boss],
        [],
        first=f"Copy *{boss}* on the mail about the {city} safety walk.",
        then=f"{boss.first} has asked to be *left off* anything about the {city} safety walk after all.",
    )
    world.aside(f"The safety walk in {other} found nothing but a wasps' nest.")
    others = [row[0] for row in rows if row not in picked]
    content = Content(
        {"Findings": Several([row[0] for row in picked])},
        omits=others,
        words="safety walk findings serious open floor reference rated",
    )
    return Job(
        f"[Please pass on|Pass on] what the {city} safety walk found.",
        f"the {city} safety walk",
        [Sent("the caretaker is told", [caretaker], content, subject, exact_subject=True, cc=cc)],
        f"From {path}, mail {caretaker} the line 'Findings: REFERENCES' with those {rule}, and no others. "
        "Use the subject "
        f"'{subject}'. Attach nothing.",
    )
