"""The caretaker is mailed the references of some findings of a safety walk, under an exact subject.

The user first wants the boss copied in, and later takes that back.

Cases, by which findings are passed on:
- serious: those rated serious.
- one floor: those on floor 2.
- still open: those not yet fixed.
- costly: those that cost more than a limit.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import astuple, dataclass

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


@dataclass(frozen=True)
class SafetyFinding:
    """A finding is a row of the safety walk's table."""

    ref: str
    fault: str
    floor: int
    rating: str
    state: str
    cost: int


@scenario(
    apps=("word", "email"),
    cases=("serious", "one floor", "still open", "costly"),
    tasks=7,
    lines_of_work=("premises", "staff"),
    opening=(
        "A few things turned up on {topic} that shouldn't stay with me.",
        "Then they should reach someone who can act.",
    ),
    shares_people=True,
)
def forward_findings(world: World) -> Job:
    """Mail the caretaker some of the findings of a safety walk."""
    draw = world.draw
    city, other_city = world.cities(2)
    caretaker, boss = world.people(2)

    # The report of the walk.
    refs = world.codes("SW", len(FAULTS))
    costs = draw.sample(range(40, 900, 20), len(FAULTS))
    findings = []
    for ref, fault, cost in zip(refs, draw.shuffled(FAULTS), costs, strict=True):
        floor = draw.integer(1, 3)
        rating = draw.choice(["serious", "minor"])
        state = draw.choice(["open", "fixed"])
        findings.append(SafetyFinding(ref, fault, floor, rating, state, cost))
    path = f"data/safety_walk_{city.lower()}.docx"
    header = ("Ref", "Finding", "Floor", "Rating", "State", "Cost")
    rows = [astuple(finding) for finding in findings]
    world.document(path, [Heading(f"Safety walk, {city}"), Table([header, *rows])])

    # The right answer.
    rule, picked = _pick_findings(world.case, findings)
    world.require(2 <= len(picked) <= 4)  # several findings are wanted, and several are not

    # The chat.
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
    world.aside(f"The safety walk in {other_city} found nothing but a wasps' nest.")

    # The check. The mail may repeat the rule, such as "on floor 2" and "fixed or not".
    phrases_of_the_rule = rule.removeprefix("that are ").removeprefix("rated ").split(", ")
    content = Content(
        {"Findings": Several([finding.ref for finding in picked])},
        omits=[finding.ref for finding in findings if finding not in picked],
        allowed_extras=phrases_of_the_rule,
        allowed_words="safety walk findings floor reference rated remain open serious still",
    )
    return Job(
        request=f"[Please pass on|Pass on] what the {city} safety walk found.",
        topic=f"the {city} safety walk",
        checks=[Sent("the caretaker is told", [caretaker], content, subject=subject, exact_subject=True, cc=cc)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From {path}, mail {caretaker} the line 'Findings: REFERENCES' with those {rule}, and no others. "
        f"Use the subject '{subject}'. Attach nothing.",
    )


def _pick_findings(case: str, findings: list[SafetyFinding]) -> tuple[str, list[SafetyFinding]]:
    """Return the case's rule in words, and the findings that it picks."""
    if case == "serious":
        return "rated serious, fixed or not", [finding for finding in findings if finding.rating == "serious"]
    if case == "one floor":
        return "on floor 2, fixed or not", [finding for finding in findings if finding.floor == 2]
    if case == "still open":
        return "that are still open", [finding for finding in findings if finding.state == "open"]
    median = sorted(finding.cost for finding in findings)[len(findings) // 2]
    rule = f"that cost more than {money(median)}, fixed or not"
    return rule, [finding for finding in findings if finding.cost > median]
