"""A club's newest member is mailed a welcome letter, filled in from a template with their number and fee.

A rule works the fee out from the yearly fee of their plan. The user later changes the figure in that rule.

Cases:
- full fee: a joining charge is added.
- students: a student, as the newest member is, pays a fixed sum less.
- with locker: twelve months' rent is added for their locker.
- months left: they pay for only some months of the year.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import Content, Edited, Heading, Job, Name, Sent, Swap, World, dollars, scenario

MEMBERS = "data/club_members.xlsx"
TEMPLATE = "data/templates/welcome.docx"


@dataclass(frozen=True)
class ClubMember:
    """A member is a row of the club's sheet."""

    name: Name
    number: str
    joined: date
    plan: str


@scenario(
    apps=("excel", "word", "email"),
    cases=("full fee", "students", "with locker", "months left"),
    tasks=8,
    lines_of_work=("events", "money", "sales"),
    opening=(
        "We've been slow with the welcomes at {topic}.",
        "First impressions do count.",
    ),
)
def member_welcome(world: World) -> Job:
    """Send a club's newest member a letter with their fee."""
    draw = world.draw
    club, other_club = world.projects(2)
    people = world.people(6)
    yearly_fees = {"Basic": draw.integer(120, 240, step=12), "Full": draw.integer(300, 480, step=12)}
    numbers = world.codes("MB", 6)
    members = []
    for who, number, days_ago in zip(people, numbers, draw.sample(range(6, 60), 6), strict=True):
        members.append(ClubMember(who, number, world.workday(-days_ago), plan=draw.choice(list(yearly_fees))))
    newest = max(members, key=lambda member: member.joined)

    # The files. The last column says who is a student or has a locker. The newest member always has "yes" there.
    last_heading = "Locker" if world.case == "with locker" else "Student"
    rows = []
    for member in members:
        applies = member is newest or draw.chance(0.4)
        rows.append((member.name, member.number, member.joined, member.plan, "yes" if applies else "no"))
    world.table(MEMBERS, club, ["Name", "Number", "Joined", "Plan", last_heading], rows)
    world.table(MEMBERS, "Plans", ["Plan", "Yearly fee"], list(yearly_fees.items()))
    world.document(TEMPLATE, [Heading("Welcome"), "Dear [Name],", "Your number is [Number], and your fee is [Fee]."])

    # The chat.
    old_figure, new_figure = draw.sample(range(3, 10), 2)
    yearly_fee = yearly_fees[newest.plan]
    old_rule, old_fee = _fee_rule(world.case, yearly_fee, old_figure)
    new_rule, new_fee = _fee_rule(world.case, yearly_fee, new_figure)
    rule, fee = world.revised(
        (old_rule, old_fee),
        (new_rule, new_fee),
        first=f"A new member of the {club} club pays *{old_rule}*.",
        then=f"The {club} committee changed what new members pay. It's now *{new_rule}*.",
    )
    path = f"data/welcome_{club.lower()}.docx"
    world.say(f"Only the *most recent joiner* of the {club} club is still waiting for a welcome.")
    world.say(f"A {club} welcome is a filled-in copy of the template, saved as *{path}* and mailed to them attached.")
    world.aside(f"The {other_club} club is free to join, which explains a lot about its biscuits.")

    # The checks. The mail need say nothing, since the letter is attached, but it must not name the wrong plan.
    swaps = [Swap("[Name]", newest.name), Swap("[Number]", newest.number), Swap("[Fee]", fee)]
    covering_note = Content(
        omits=[f"{plan} plan" for plan in yearly_fees if plan != newest.plan],
        allowed_extras=[newest.number, dollars(fee), f"{newest.plan} plan"],
        misleading=["overdue", "ended", "renewal", "waiting list", f"dear {club}"],
        allowed_words="welcome club member membership join joined joining letter number fee aboard us",
    )
    return Job(
        request=f"[Please send|Send] the welcome that the {club} club still owes.",
        topic=f"the {club} club",
        checks=[
            Edited("the letter is filled in", path, swaps, template=TEMPLATE),
            Sent("it is sent", [newest.name], covering_note, subject="Welcome", attachments=[path]),
        ],
        atomic=f"For the most recent joiner in {MEMBERS}, fill in a copy of {TEMPLATE} as {path}, and mail it to them. "
        f"They pay {rule}.",
    )


def _fee_rule(case: str, yearly_fee: int, figure: int) -> tuple[str, int]:
    """Return the case's rule in words, built on a figure from 3 to 9, and the fee that it gives."""
    if case == "full fee":
        charge = 10 * figure
        return f"the plan's yearly fee plus a joining charge of ${charge}", yearly_fee + charge
    if case == "students":
        discount = 10 * figure + 5
        return f"the plan's yearly fee, less ${discount} for a student", yearly_fee - discount
    if case == "with locker":
        rule = f"the plan's yearly fee, plus ${figure} a month for twelve months if they have a locker"
        return rule, yearly_fee + 12 * figure
    return f"just {figure} months' worth of the plan's yearly fee", yearly_fee // 12 * figure
