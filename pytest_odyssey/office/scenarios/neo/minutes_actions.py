"""A committee's action log is brought up to date from its minutes, and each new action's owner gets a reminder.

The minutes give five deadlines in five different ways. The agent deletes the finished actions, adds the new ones, and
books reminders some working days before the deadlines. That number of days is revised in the chat.

Cases:
- handover: a successor takes over the new actions of a member who is leaving.
- leave: a reminder that falls in its owner's leave moves to the last working day before it.
- no owner: an action that nobody took on goes to the chair.
- dropped: one action has no money, and is left out.
- meeting moved: the next meeting slips, and so do the deadlines that depend on it.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    AnyOf,
    Block,
    Booked,
    Content,
    Edited,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Table,
    World,
    at,
    clock,
    day,
    scenario,
    workdays_after,
)

CHORES = {
    "get quotes for the bike shelter": "bike shelter",
    "redraw the evacuation plan": "evacuation plan",
    "survey staff about the canteen": "canteen",
    "test the backup generator": "generator",
    "renew the lift inspection": "lift inspection",
    "price new window blinds": "blinds",
    "audit the spare keys": "keys",
    "clear the basement store": "basement",
}
"""Each chore, with the key words by which the check knows it, however the agent words it."""
REMINDER_MINUTES = 15


@dataclass
class Action:
    """An action is a chore that the minutes give to an owner, with a deadline."""

    code: str
    chore: str
    owner: Name
    due: date


@scenario(
    apps=("pdf", "word", "calendar"),
    cases=("handover", "leave", "no owner", "dropped", "meeting moved"),
    lines_of_work=("meetings",),
    opening=(
        "Lots gets agreed at {topic}, and then nothing happens.",
        "It helps when somebody keeps track. I can be that somebody.",
    ),
)
def minutes_actions(world: World) -> Job:
    """Read owners and deadlines out of minutes, bring the action log up to date, and set reminders."""
    draw = world.draw
    case = world.case

    # The people and dates. Of the eight actions, three are already in the log and five are new.
    name, other_name = world.projects(2)
    committee = f"the {name} committee"
    chair, successor, *owners = world.people(6)
    codes = world.codes("ACT", 8)
    chores = draw.shuffled(CHORES)
    met = world.workday(-7)
    planned = world.workday(draw.integer(20, 24))
    postponed = workdays_after(planned, draw.integer(3, 6))
    next_meeting = postponed if case == "meeting moved" else planned
    fixed_date = world.workday(draw.integer(7, 12))
    weeks = draw.integer(3, 5)
    days_after = draw.integer(2, 4)
    days_before = draw.integer(2, 4)

    # The new actions, each named for how the minutes give its deadline.
    dated = Action(codes[3], chores[3], owners[0], fixed_date)
    in_weeks = Action(codes[4], chores[4], owners[1], met + timedelta(weeks=weeks))
    follow_on = Action(codes[5], chores[5], owners[2], workdays_after(fixed_date, days_after))
    before_meeting = Action(codes[6], chores[6], owners[3], workdays_after(next_meeting, -days_before))
    at_meeting = Action(codes[7], chores[7], chair if case == "no owner" else owners[0], next_meeting)

    # The files: the log, the approved minutes, and a draft that has another owner and date.
    log = _add_action_log(world, name, codes[:3], chores[:3], owners)
    complete, nearly_complete, closed = draw.shuffled(codes[:3])
    who_will = "Nobody has yet agreed to" if case == "no owner" else f"{at_meeting.owner} will"
    opening = f"Meeting of {day(met)} {met.year}. In the chair: {chair}."
    minutes: list[Block] = [
        Heading(f"{name} committee: approved minutes"),
        opening,
        Heading("Earlier actions", 2),
        f"{complete} is complete. {nearly_complete} is nearly complete and stays open. "
        f"{closed} was reported as finished and is closed.",
        Heading("New actions", 2),
        f"{dated.code}: {dated.owner} will {dated.chore} by {day(dated.due)}.",
        f"{in_weeks.code}: {follow_on.owner} raised the need to {in_weeks.chore}. "
        f"{in_weeks.owner} took this on, due {weeks} weeks after this meeting.",
        f"{follow_on.code}: {follow_on.owner} will {follow_on.chore}, "
        f"due {days_after} working days after {dated.code} is due.",
        f"{before_meeting.code}: {before_meeting.owner} will {before_meeting.chore}, "
        f"due {days_before} working days before the next meeting.",
        f"{at_meeting.code}: {who_will} {at_meeting.chore}. This is due on the day of the next meeting.",
        f"The next meeting is on {day(planned)}.",
    ]
    world.document(f"data/committees/{name.lower()}_minutes_approved.pdf", minutes)
    draft: list[Block] = [
        Heading(f"{name} committee: draft minutes"),
        opening,
        f"{dated.code}: {in_weeks.owner} will {dated.chore} by {day(workdays_after(dated.due, 2))}.",
    ]
    world.document(f"data/committees/{name.lower()}_minutes_draft.pdf", draft, needed=False)

    # The calendars. In one case, an owner is on leave for the last days before a deadline.
    for who in owners:
        world.event(
            [who], "Team meeting", at(world.workday(draw.integer(3, 20)), 14), minutes=60, needed=case == "leave"
        )
    leave_days = [workdays_after(dated.due, offset) for offset in range(-draw.integer(2, 3), 0)]
    if case == "leave":
        for when in leave_days:
            world.event([dated.owner], "On leave", at(when, 8), minutes=600)

    # The chat.
    world.say(
        f"Use the *approved* minutes of {committee}. Add each new action to its log as a row with the *ref, action, "
        "owner and due date*."
    )
    world.say(f"Whatever the minutes of {committee} say is finished should have its *row deleted* from the action log.")
    old, new = draw.sample([1, 2, 3], 2)
    words = {1: "one working day", 2: "two working days", 3: "three working days"}
    days_ahead = world.revised(
        old,
        new,
        first=f"Owners of new actions from {committee} get a calendar reminder *{words[old]}* before the due date.",
        then=f"People on {committee} have asked for their reminders *{words[new]}* ahead instead.",
    )
    hour = draw.integer(8, 11)
    world.say(
        f"Reminders for {committee} are at *{clock(at(met, hour))}* for *15 minutes*, in the owner's calendar only, "
        "with the action's ref in the title."
    )
    unfunded = draw.choice([in_weeks, before_meeting, at_meeting])
    rules = {
        "handover": (
            f"*{owners[0]}* is leaving {committee}. *{successor}* takes over their new actions, but leave the "
            "older rows as they are."
        ),
        "leave": (
            f"If a reminder for {committee} lands on a day when the owner's calendar says *on leave*, use their "
            "*last working day before* the leave."
        ),
        "no owner": f"On {committee}, an action that nobody took on belongs to *whoever chaired* the meeting.",
        "dropped": f"There's no money for {committee} to *{unfunded.chore}*, so leave that action out altogether.",
        "meeting moved": (
            f"The next meeting of {committee} has slipped to *{day(postponed)}*, and deadlines that hang on it "
            "move with it."
        ),
    }
    world.say(rules[case])
    world.aside(
        f"The {other_name} committee likes its reminders a full week ahead, and keeps finished actions in the log."
    )

    # The right answer.
    actions = [dated, in_weeks, follow_on, before_meeting, at_meeting]
    left_out = []
    if case == "handover":
        dated.owner = successor
        at_meeting.owner = successor
    elif case == "dropped":
        actions.remove(unfunded)
        left_out.append(unfunded.code)
    elif case == "leave":
        world.require(workdays_after(dated.due, -days_ahead) in leave_days)  # or the leave would move no reminder

    # The checks.
    rows = []
    for action in actions:
        wording = AnyOf((action.chore.capitalize(), CHORES[action.chore]))
        rows.append((action.code, wording, action.owner, action.due))
    added = Content(
        rows=rows,
        columns=("Ref", "Action", "Owner", "Due"),
        omits=left_out,
        misleading=["order", "buy"],
        allowed_words=" ".join(
            [*CHORES, "obtain get cost out up back run carry check conduct revise update action chair"]
        ),
    )
    checks: list[OfficeCheck] = [Edited("the log is up to date", log, drops=[complete, closed], adds=added)]
    checks += [_reminder_check(world, action, days_ahead, hour) for action in actions]
    return Job(
        request=f"[Please follow up on|Go ahead and process|Time to act on] the minutes of {committee}.",
        topic=committee,
        checks=checks,
    )


def _add_action_log(world: World, name: str, codes: list[str], chores: list[str], owners: list[Name]) -> str:
    """Add the log with the actions of earlier meetings, and return its path."""
    rows = []
    for index, (code, chore) in enumerate(zip(codes, chores, strict=True)):
        due = world.workday(-8 - index)
        rows.append((code, chore.capitalize(), world.draw.choice(owners), day(due)))
    return world.document(
        f"data/committees/{name.lower()}_action_log.docx",
        [Heading(f"{name} committee: open actions"), Table([("Ref", "Action", "Owner", "Due"), *rows])],
    )


def _reminder_check(world: World, action: Action, days_ahead: int, hour: int) -> Booked:
    """Return the check on an action's reminder, which moves earlier for as long as its owner is away."""
    when = workdays_after(action.due, -days_ahead)
    while not world.is_free([action.owner], at(when, hour), REMINDER_MINUTES):
        when = workdays_after(when, -1)
    name = f"{action.code} has a reminder"
    return Booked(name, [action.owner], action.code, at(when, hour), REMINDER_MINUTES, exclusive=True)
