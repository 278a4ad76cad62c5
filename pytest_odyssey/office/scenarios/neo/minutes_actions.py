from dataclasses import dataclass, replace
from datetime import date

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
"""Each action, and the words that any wording of it has."""


@dataclass(frozen=True)
class Action:
    code: str
    chore: str
    owner: Name
    due: date


@scenario(apps=("pdf", "word", "calendar"), cases=("handover", "leave", "no owner", "dropped", "meeting moved"))
def minutes_actions(world: World) -> Job:
    """Read owners and deadlines out of minutes, bring the action log up to date, and set reminders."""
    draw, case = world.draw, world.case
    name, other_name = world.projects(2)
    committee, (chair, successor, *owners) = f"the {name} committee", world.people(6)
    codes, chores = world.codes("ACT", 8), draw.shuffled(CHORES)
    met, planned = world.workday(-7), world.workday(draw.integer(20, 24))
    postponed, fixed = workdays_after(planned, draw.integer(3, 6)), world.workday(draw.integer(7, 12))
    weeks, lag, lead = draw.integer(3, 5), draw.integer(2, 4), draw.integer(2, 4)
    carried = [
        (code, chore.capitalize(), draw.choice(owners), day(world.workday(-n - 8)))
        for n, (code, chore) in enumerate(zip(codes[:3], chores, strict=False))
    ]
    log = world.document(
        f"data/committees/{name.lower()}_action_log.docx",
        [Heading(f"{name} committee: open actions"), Table([("Ref", "Action", "Owner", "Due"), *carried])],
    )
    done, nearly, third = draw.shuffled(codes[:3])
    last = "Nobody has yet agreed to" if case == "no owner" else f"{owners[0]} will"
    minutes: list[Block] = [
        Heading(f"{name} committee: approved minutes"),
        f"Meeting of {day(met)} {met.year}. In the chair: {chair}.",
        Heading("Earlier actions", 2),
        f"{done} is complete. {nearly} is nearly complete and stays open. {third} was reported as finished and is "
        "closed.",
        Heading("New actions", 2),
        f"{codes[3]}: {owners[0]} will {chores[3]} by {day(fixed)}.",
        f"{codes[4]}: {owners[2]} raised the need to {chores[4]}. {owners[1]} took this on, due {weeks} weeks after "
        "this meeting.",
        f"{codes[5]}: {owners[2]} will {chores[5]}, due {lag} working days after {codes[3]} is due.",
        f"{codes[6]}: {owners[3]} will {chores[6]}, due {lead} working days before the next meeting.",
        f"{codes[7]}: {last} {chores[7]}. This is due on the day of the next meeting.",
        f"The next meeting is on {day(planned)}.",
    ]
    world.document(f"data/committees/{name.lower()}_minutes_approved.pdf", minutes)
    unchecked = [
        Heading(f"{name} committee: draft minutes"),
        minutes[1],
        f"{codes[3]}: {owners[1]} will {chores[3]} by {day(workdays_after(fixed, 2))}.",
    ]
    world.document(f"data/committees/{name.lower()}_minutes_draft.pdf", unchecked, needed=False)
    for who in owners:
        world.event([who], "Team meeting", at(world.workday(draw.integer(3, 20)), 14), 60, needed=case == "leave")
    away = [workdays_after(fixed, offset) for offset in range(-draw.integer(2, 3), 0)]
    for when in away if case == "leave" else ():
        world.event([owners[0]], "On leave", at(when, 8), 600)

    world.say(
        f"Use the *approved* minutes of {committee}. Add each new action to its log as a row with the *ref, action, "
        "owner and due date*."
    )
    world.say(f"Whatever the minutes of {committee} say is finished should have its *row deleted* from the action log.")
    old, new = draw.sample([1, 2, 3], 2)
    words = {1: "one working day", 2: "two working days", 3: "three working days"}
    warning = world.revised(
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
    unfunded = draw.choice([4, 6, 7])
    world.say(
        {
            "handover": (
                f"*{owners[0]}* is leaving {committee}. *{successor}* takes over their new actions, but leave the "
                "older rows as they are."
            ),
            "leave": (
                f"If a reminder for {committee} lands on a day when the owner's calendar says *on leave*, use their "
                "*last working day before* the leave."
            ),
            "no owner": f"On {committee}, an action that nobody took on belongs to *whoever chaired* the meeting.",
            "dropped": (
                f"There's no money for {committee} to *{chores[unfunded]}*, so leave that action out altogether."
            ),
            "meeting moved": (
                f"The next meeting of {committee} has slipped to *{day(postponed)}*, and deadlines that hang on it "
                "move with it."
            ),
        }[case]
    )
    world.aside(
        f"The {other_name} committee likes its reminders a full week ahead, and keeps finished actions in the log."
    )

    following = postponed if case == "meeting moved" else planned
    dues = [
        fixed,
        workdays_after(met, 5 * weeks),
        workdays_after(fixed, lag),
        workdays_after(following, -lead),
        following,
    ]
    takers = [*owners, chair if case == "no owner" else owners[0]]
    actions = [Action(*each) for each in zip(codes[3:], chores[3:], takers, dues, strict=True)]
    actions = [
        replace(each, owner=successor) if case == "handover" and each.owner == owners[0] else each for each in actions
    ]
    left_out = [actions.pop(unfunded - 3).code] if case == "dropped" else []
    rows = [(x.code, AnyOf((x.chore.capitalize(), CHORES[x.chore])), x.owner, x.due) for x in actions]
    added = Content(
        rows=rows,
        columns=("Ref", "Action", "Owner", "Due"),
        omits=left_out,
        words=" ".join([*CHORES, "obtain get cost out up back run carry check conduct revise update action chair"]),
    )
    checks: list[OfficeCheck] = [Edited("the log is up to date", log, drops=[done, third], adds=added)]
    world.require(case != "leave" or workdays_after(fixed, -warning) in away)
    for each in actions:
        when = workdays_after(each.due, -warning)
        while not world.is_free([each.owner], at(when, hour), 15):
            when = workdays_after(when, -1)
        checks.append(
            Booked(f"{each.code} has a reminder", [each.owner], each.code, at(when, hour), 15, exclusive=True)
        )
    return Job(
        request=f"[Please follow up on|Go ahead and process|Time to act on] the minutes of {committee}.",
        topic=committee,
        checks=checks,
    )
