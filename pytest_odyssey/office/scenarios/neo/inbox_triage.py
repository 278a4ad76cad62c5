from pytest_odyssey.office.authoring import Content, Job, Sent, Several, World, at, money, scenario

TROUBLES = {
    "billing": (
        "We can log in without trouble, but last month was charged twice. Please refund {}.",
        "Your statement lists seats that we gave back in the autumn, so we overpaid by {}.",
        "The discount you promised is missing from the bill. It comes to {}.",
    ),
    "access": (
        "I wanted to download an invoice, but my password is refused and the reset link never comes.",
        "Our new colleague's account is locked after three tries at signing in.",
    ),
    "bugs": (
        "Once I am signed in, the export button crashes the page every time.",
        "The dashboard draws its chart upside down since your last release.",
    ),
}


@scenario(apps=("email",), cases=("by subject", "key account", "large refund", "withdrawn", "already passed on"))
def inbox_triage(world: World) -> Job:
    """Route customers' mail by what it is really about, and tell each owner of their cases alone."""
    draw = world.draw
    product, other = world.projects(2)
    accounts, helpdesk, engineer, cover, senior = world.people(5)
    customers, firms = world.people(7), world.companies(7)
    refs = draw.shuffled(world.codes("CS", 8))
    troubles = [(kind, text) for kind, texts in TROUBLES.items() for text in texts]
    limit = draw.integer(300, 600, 50)
    amounts = [*draw.shuffled([limit, limit + draw.integer(5, 90), limit - draw.integer(20, 200)]), 0, 0, 0, 0]
    subjects = [f"{product} support {ref}" for ref in refs]
    for n, (_, text) in enumerate(troubles):
        sent = at(world.workday(-draw.integer(7, 9)), draw.integer(8, 17), draw.integer(0, 59))
        world.mail(
            customers[n], subjects[n], f"{text.format(money(amounts[n]))}\n{customers[n]}, {firms[n]}", sent=sent
        )
    world.mail(world.person(), f"{other} support {refs[7]}", "My password has expired.", needed=False)

    matter = f"the {product} support mail"
    world.say(f"Anything in {matter} about being charged wrongly belongs to *{accounts}*.")
    world.say(f"{product} customers who can't sign in are for *{helpdesk}*.")
    fixer = world.revised(
        engineer,
        cover,
        first=f"Reports of bugs in {product} itself go to *{engineer}*.",
        then=f"{engineer.first} has moved teams. *{cover}* takes the {product} bug reports now.",
    )
    world.say(
        f"To hand out {matter}, mail each owner the line *Cases: NUMBERS*, with theirs and nobody else's. Don't "
        "write to customers."
    )
    world.aside(f"{senior} handles everything for {other}, passwords included, and has seen it all already.")
    owners = {n: {"billing": accounts, "access": helpdesk, "bugs": fixer}[kind] for n, (kind, _) in enumerate(troubles)}
    one, two = draw.integer(0, 2), draw.integer(3, 6)
    later = at(world.workday(-6), 15, 10)
    if world.case == "key account":
        world.say(f"*{firms[two]}* is up for renewal, so whatever they write about {product} goes to *{senior}* alone.")
        owners[two] = senior
    if world.case == "large refund":
        world.say(
            f"A {product} billing case worth more than *{money(limit)}* skips the usual owner and goes to *{senior}*."
        )
        owners[amounts.index(max(amounts))] = senior
    if world.case == "withdrawn":
        world.say(f"Where a {product} customer has since told us it's *sorted*, the case isn't mentioned to anyone.")
        world.mail(
            customers[one], f"Re: {subjects[one]}", "Our own mistake, it turns out. Please close this.", sent=later
        )
        world.mail(customers[two], f"Re: {subjects[two]}", "I thought it was sorted, but it is back.", sent=later)
        del owners[one]
    if world.case == "already passed on":
        world.say(f"I've *already passed on* part of {matter} myself. Don't mention those cases again.")
        world.mail(world.user, "One for you", f"Please take {product} case {refs[one]}.", sent=later, to=[accounts])
        del owners[one]

    checks = []
    for number, owner in enumerate(dict.fromkeys(owners.values()), 1):
        own = [refs[n] for n in owners if owners[n] == owner]
        kinds = [kind for n, (kind, _) in enumerate(troubles) if owners.get(n) == owner]
        content = Content(
            {"Cases": Several(own)},
            omits=[ref for ref in refs if ref not in own],
            extras=[*kinds, "wrong charges"] if "billing" in kinds else kinds,
            words="case support ticket assign assigned allocated handle pick deal attend care customer triage "
            "handover queue",
        )
        checks.append(Sent(f"owner {number} has their cases", [owner], content, f"{product} cases"))
    return Job(request=f"[Please triage|Could you clear] {matter}[| this morning].", topic=matter, checks=checks)
