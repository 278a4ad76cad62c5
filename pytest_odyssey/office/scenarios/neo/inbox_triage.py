"""The user wants seven support mails handed out, with one mail to each colleague that lists their tickets.

A ticket is about billing, access or a bug, and only its text tells which. The user calls the tickets "cases". The chat
names one colleague for the bugs, and later another. Each variant of the task adds at most one rule:

- by subject: no further rule.
- key account: one customer's ticket goes to a senior colleague.
- large refund: so does a billing ticket above a limit.
- withdrawn: one customer has since closed their ticket, and another only seems to have.
- already passed on: the user has already handed out one ticket.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass

from pytest_odyssey.office.authoring import Content, Job, Name, Sent, Several, World, at, money, scenario

WORDS_FOR_TROUBLES = {
    "billing": ("billing", "charged", "charges"),
    "access": ("sign in", "login", "access"),
    "bugs": ("bug", "bugs"),
}
"""What a mail might call each kind of ticket."""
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
"""What customers write, by kind. Some texts use words of another kind, so that keywords alone mislead."""


@dataclass(frozen=True)
class SupportTicket:
    """A ticket is one customer's mail to support."""

    reference: str
    kind: str
    """A key of `TROUBLES`."""
    customer: Name
    firm: str
    amount: int
    """The money at stake, which is 0 unless it is about billing."""
    subject: str


@scenario(
    apps=("email",),
    cases=("by subject", "key account", "large refund", "withdrawn", "already passed on"),
    lines_of_work=("sales",),
    opening=(
        "For some reason {topic} all comes to me, and I can't answer any of it.",
        "So it needs passing to people who can.",
    ),
)
def inbox_triage(world: World) -> Job:
    """Route customers' mail by what it is really about, and tell each owner of their cases alone."""
    draw = world.draw

    # The people and the mail. The last reference is that of a ticket about another product.
    product, other_product = world.projects(2)
    accounts, helpdesk, engineer, cover, senior = world.people(5)
    customers = world.people(7)
    firms = world.companies(7)
    references = draw.shuffled(world.codes("CS", 8))
    limit = draw.integer(300, 600, 50)
    tickets = _mail_tickets(world, product, customers, firms, references, limit)
    world.mail(world.person(), f"{other_product} support {references[-1]}", "My password has expired.", needed=False)

    # What is said in the chat.
    matter = f"the {product} support mail"
    world.say(f"Anything in {matter} about being charged wrongly belongs to *{accounts}*.")
    world.say(f"{product} customers who can't sign in are for *{helpdesk}*.")
    bug_owner = world.revised(
        engineer,
        cover,
        first=f"Reports of bugs in {product} itself go to *{engineer}*.",
        then=f"{engineer.first} has moved teams. *{cover}* takes the {product} bug reports now.",
    )
    world.say(
        f"To hand out {matter}, mail each owner the line *Cases: NUMBERS*, with theirs and nobody else's. Don't "
        "write to customers."
    )
    world.aside(f"{senior} handles everything for {other_product}, passwords included, and has seen it all already.")

    # The right answer, before the case's own rule.
    owner_by_kind = {"billing": accounts, "access": helpdesk, "bugs": bug_owner}
    owners = {ticket: owner_by_kind[ticket.kind] for ticket in tickets}

    # The case's own rule, with any later mail that it needs.
    billing_ticket = draw.choice([ticket for ticket in tickets if ticket.kind == "billing"])
    other_ticket = draw.choice([ticket for ticket in tickets if ticket.kind != "billing"])
    later = at(world.workday(-6), 15, 10)
    if world.case == "key account":
        world.say(
            f"*{other_ticket.firm}* is up for renewal, so whatever they write about {product} goes to *{senior}* alone."
        )
        owners[other_ticket] = senior
    elif world.case == "large refund":
        world.say(
            f"A {product} billing case worth more than *{money(limit)}* skips the usual owner and goes to *{senior}*."
        )
        largest = max(tickets, key=lambda ticket: ticket.amount)
        owners[largest] = senior
    elif world.case == "withdrawn":
        world.say(f"Where a {product} customer has since told us it's *sorted*, the case isn't mentioned to anyone.")
        closing = "Our own mistake, it turns out. Please close this."
        world.mail(billing_ticket.customer, f"Re: {billing_ticket.subject}", closing, sent=later)
        still_open = "I thought it was sorted, but it is back."
        world.mail(other_ticket.customer, f"Re: {other_ticket.subject}", still_open, sent=later)
        del owners[billing_ticket]
    elif world.case == "already passed on":
        world.say(f"I've *already passed on* part of {matter} myself. Don't mention those cases again.")
        handover = f"Please take {product} case {billing_ticket.reference}."
        world.mail(world.user, "One for you", handover, sent=later, to=[accounts])
        del owners[billing_ticket]

    # The checks.
    tickets_by_owner: dict[Name, list[SupportTicket]] = {}
    for ticket, owner in owners.items():
        tickets_by_owner.setdefault(owner, []).append(ticket)
    checks = []
    for number, (owner, own_tickets) in enumerate(tickets_by_owner.items(), 1):
        content = _handover_mail(own_tickets, references)
        checks.append(Sent(f"owner {number} has their cases", [owner], content, f"{product} cases"))
    return Job(request=f"[Please triage|Could you clear] {matter}[| this morning].", topic=matter, checks=checks)


def _mail_tickets(
    world: World, product: str, customers: list[Name], firms: list[str], references: list[str], limit: int
) -> list[SupportTicket]:
    """Have each customer mail one of the `TROUBLES`, and return the tickets in that order."""
    draw = world.draw
    # Of the three billing tickets, one is on the limit, one above it and one below.
    billing_amounts = draw.shuffled([limit, limit + draw.integer(5, 90), limit - draw.integer(20, 200)])
    tickets: list[SupportTicket] = []
    for kind, texts in TROUBLES.items():
        for text in texts:
            index = len(tickets)
            customer, firm, reference = customers[index], firms[index], references[index]
            amount = billing_amounts.pop(0) if kind == "billing" else 0
            subject = f"{product} support {reference}"
            sent = at(world.workday(-draw.integer(7, 9)), draw.integer(8, 17), draw.integer(0, 59))
            world.mail(customer, subject, f"{text.format(money(amount))}\n{customer}, {firm}", sent=sent)
            tickets.append(SupportTicket(reference, kind, customer, firm, amount, subject))
    return tickets


def _handover_mail(own_tickets: list[SupportTicket], all_references: list[str]) -> Content:
    """Return what the mail to one owner must say. It may also say what kind of tickets they are."""
    own_references = [ticket.reference for ticket in own_tickets]
    descriptions = [ticket.kind for ticket in own_tickets]
    if "billing" in descriptions:
        descriptions.append("wrong charges")
    other_kinds = [kind for kind in TROUBLES if kind not in descriptions]
    return Content(
        {"Cases": Several(own_references)},
        omits=[reference for reference in all_references if reference not in own_references],
        allowed_extras=descriptions,
        misleading=[word for kind in other_kinds for word in WORDS_FOR_TROUBLES[kind]],
        allowed_words="case support ticket assign assigned allocated handle pick deal attend care customer triage "
        "handover queue",
    )
