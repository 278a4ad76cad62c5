from pytest_odyssey.office.authoring import Content, Job, Sent, World, at, clock, day, dollars, money, scenario


@scenario(apps=("email",), cases=("cheapest", "earliest", "cheapest in time", "latest pickup"), tasks=7)
def answer_courier(world: World) -> Job:
    """Reply to a courier, choosing one of the options that it last offered."""
    draw = world.draw
    agent, copied, first_copied = world.people(3)
    city, other = world.cities(2)
    subject = f"Options for the {city} crates"
    stale, codes = world.codes("QT", 4), world.codes("QU", 4)
    days, hours = draw.sample(range(3, 10), 4), draw.sample(range(8, 17), 4)
    prices = draw.sample(range(180, 620, 5), 4)
    offers = [(codes[x], prices[x], world.workday(days[x]), at(world.workday(1), hours[x])) for x in range(4)]

    def listed(names: list[str], shift: int) -> str:
        rows = [(name, *offers[(x + shift) % 4][1:]) for x, name in enumerate(names)]
        return "\n".join(f"{x[0]}: {money(x[1])}, picked up at {clock(x[3])}, delivered on {day(x[2])}" for x in rows)

    world.mail(agent, f"First {subject.lower()}", listed(stale, 1), sent=at(world.workday(-7), 10))
    world.mail(
        agent, subject, f"These replace the ones I sent before.\n{listed(codes, 0)}", sent=at(world.workday(-6), 15)
    )
    deadline = sorted(each[2] for each in offers)[1]
    rule, chosen = {
        "cheapest": ("the cheapest", min(offers, key=lambda each: each[1])),
        "earliest": ("the one that is delivered first", min(offers, key=lambda each: each[2])),
        "cheapest in time": (
            f"the cheapest that is delivered on or before {day(deadline)}",
            min((each for each in offers if each[2] <= deadline), key=lambda each: each[1]),
        ),
        "latest pickup": ("the one with the latest pickup time", max(offers, key=lambda each: each[3])),
    }[world.case]
    world.require(world.case == "cheapest" or chosen[1] > min(prices))
    world.say(f"Of the courier's options for the {city} crates, we'll take *{rule}*.")
    world.say(f"Accept for the {city} crates by *replying* to the courier's newest mail about them.")
    world.say(
        f"In the {city} acceptance, write the lines *Accepted: REFERENCE* and *Price: AMOUNT*, and don't refer to "
        "any other option."
    )
    cc = world.revised(
        first_copied,
        copied,
        first=f"Put *{first_copied}* in copy when we accept for the {city} crates.",
        then=f"{first_copied.first} is off the {city} crates now. Copy *{copied}* on the acceptance instead.",
    )
    world.aside(f"For the {other} crates we always go with the dearest service, since they're all glass.")
    rivals = [code for code in (*codes, *stale) if code != chosen[0]]
    content = Content(
        {"Accepted": chosen[0], "Price": dollars(chosen[1])},
        omits=rivals,
        extras=chosen[2:],
        words="option crates accept acceptance book booking proceed quote offer updated shipment courier",
    )
    return Job(
        f"[Please get|Get] back to the courier about the {city} crates.",
        f"the {city} crates",
        [Sent("the option is accepted", [agent], content, subject, cc=[cc], reply=True)],
        f"Reply to {agent}'s newest mail on the {city} crates, with {cc} in copy. Accept {rule}, with the lines "
        "'Accepted: REFERENCE' and 'Price: AMOUNT', and no other option.",
    )
