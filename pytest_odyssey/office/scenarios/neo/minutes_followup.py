from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    Sent,
    World,
    day,
    scenario,
    workdays_after,
)

JOBS = (
    "get two quotes for the roof",
    "redraft the volunteer rules",
    "renew the music licence",
    "price a new boiler",
    "survey the members",
    "update the fire plan",
)


@scenario(apps=("word", "email"), cases=("handed over", "absent owner", "follows another", "last date", "on hold"))
def minutes_followup(world: World) -> Job:
    """Tell each owner what a meeting left them to do, reading the minutes to their end."""
    draw = world.draw
    board, other = world.projects(2)
    one, two, three, deputy = world.people(4)
    namesake = world.namesake(one)
    held = world.workday(-6)
    refs, jobs = world.codes("AP", 6), draw.shuffled(JOBS)
    owners = dict(zip(refs, (one, two, three, namesake, one, two), strict=True))
    dated = {refs[0]: world.workday(draw.integer(3, 6)), refs[3]: world.workday(draw.integer(19, 24))}
    dated[refs[5]] = world.workday(draw.integer(7, 9))
    tails = {ref: f" by {day(when)}" for ref, when in dated.items()}
    if world.case == "follows another":
        tails[refs[2]] = f" once {refs[0]} is finished"
    lines = [f"{ref}: {owners[ref]} is to {job}{tails.get(ref, '')}." for ref, job in zip(refs, jobs, strict=True)]
    closing = [f"Before the meeting closed, {two.first} reported that {refs[1]} had just been completed."]
    closing += {
        "handed over": [f"It was agreed that {three.first} takes {refs[4]} over from {one}, on the same terms."],
        "on hold": [f"The treasurer noted that {refs[0]} has its money, but {refs[4]} is still waiting for funds."],
    }.get(world.case, [])
    away = three if world.case == "absent owner" else deputy
    present = ", ".join(who for who in (one, two, three, namesake, deputy) if who != away)
    opening: list[Block] = [Heading(f"{board} committee, {day(held)}"), f"Present: {present}. Apologies: {away}."]
    world.document(f"data/minutes/{held}.docx", [*opening, *lines, Heading("Other business", 2), *closing])
    before = held - timedelta(28)
    earlier: list[Block] = [Heading(f"{board} committee, {day(before)}"), f"AP-1002: {three} is to order new chairs."]
    world.document(f"data/minutes/{before}.docx", earlier, needed=False)

    matter = f"the {board} action points"
    world.say(f"Only the *latest minutes* matter for {matter}, and only what was still open when that meeting ended.")
    world.say(
        f"Each owner of {matter} gets a mail listing theirs, a line each, with *reference* and *due date*. "
        "Mention no other points."
    )
    old, new = draw.sample([14, 21, 28], 2)
    usual = world.revised(
        old,
        new,
        first=f"If one of {matter} has no date in the minutes, it's due *{old} calendar days* after the meeting.",
        then=f"New default for {matter}: undated ones are due *{new} calendar days* after the meeting.",
    )
    due = {ref: dated.get(ref, held + timedelta(usual)) for ref in refs}
    del owners[refs[1]]
    if world.case == "handed over":
        world.say(f"If one of {matter} *changed hands* in the meeting, only its new owner should hear of it.")
        owners[refs[4]] = three
    elif world.case == "absent owner":
        world.say(f"Any of {matter} given to someone who *missed the meeting* goes to *{deputy}* instead.")
        owners[refs[2]] = deputy
    elif world.case == "follows another":
        world.say(
            f"If one of {matter} waits on another, skip the default: it's due *three working days* after that one. "
            "Don't name the other."
        )
        due[refs[2]] = workdays_after(due[refs[0]], 3)
    elif world.case == "last date":
        last = world.workday(16)
        world.say(f"The audit means none of {matter} may be due after *{day(last)}*. Pull later ones back to that day.")
        due = {ref: min(when, last) for ref, when in due.items()}
    else:
        world.say(f"Say nothing to anyone about those of {matter} that are *waiting for money*.")
        del owners[refs[4]]
    world.aside(f"The {other} working group gives people ten days by default, and I chase them by phone.")

    checks = []
    for number, owner in enumerate(dict.fromkeys(owners.values()), 1):
        own = [(ref, due[ref]) for ref in owners if owners[ref] == owner]
        chores = [jobs[refs.index(ref)] for ref, _ in own]
        content = Content(
            rows=own,
            columns=("Reference", "Due"),
            omits=[ref for ref in refs if owners.get(ref) != owner],
            extras=[held, *chores],
            words=" ".join(
                ["action point open committee meeting minutes deadline complete assigned reminder", *chores]
            ),
        )
        checks.append(Sent(f"owner {number} is told", [owner], content, f"{board} actions"))
    return Job(request=f"[Please send out|Time to send out] {matter}.", topic=matter, checks=checks)
