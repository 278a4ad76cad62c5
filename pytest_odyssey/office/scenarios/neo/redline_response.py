from dataclasses import dataclass

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Converted,
    Edited,
    Heading,
    Job,
    Name,
    Sent,
    Several,
    Swap,
    World,
    at,
    scenario,
)

AUDIT = "Audit Rights"


@dataclass
class ContractClause:
    heading: str
    wording: str
    ours: int
    limit: int
    asked: int

    @property
    def is_within(self) -> bool:
        return abs(self.asked - self.ours) <= abs(self.limit - self.ours)


@scenario(apps=("word", "email", "pdf"), cases=("counter", "trade", "strike out", "waiver", "three at most"))
def redline_response(world: World) -> Job:
    """Take into a contract those of the other side's changes that are within our limits, and answer them."""
    draw = world.draw
    party, other = world.companies(2)
    counsel, director = world.people(2)
    old, new = draw.choice([40, 45]), draw.choice([60, 75])
    clauses = _clauses(world, new)
    payment, liability, warranty, _, freeze, _ = clauses
    source, path = (f"data/contracts/{party.lower()}_v{version}.docx" for version in (2, 3))
    _papers(world, party, source, clauses)
    _proposals(world, counsel, party, clauses)
    if world.case == "waiver":
        body = f"For {party} I can live with a liability cap of up to {liability.asked + 10} percent. "
        body += f"On the price freeze I could go to {freeze.asked - 1} months, no further."
        world.mail(director, f"{party} exceptions", body, sent=at(world.workday(-2), 16))

    world.say(
        f"Accept the changes that {party}'s lawyer wants if they're *within our playbook*, limits included. "
        "Refuse the others."
    )
    payment.limit = world.revised(
        old,
        new,
        first=f"The playbook says nothing on payment terms. For {party} I'd go up to *{old} days*.",
        then=f"Treasury is more relaxed than I thought: {party} can have up to *{new} days* to pay.",
    )
    world.say(
        {
            "counter": f"Where we refuse a figure from {party}, put *our own limit* in the contract as a "
            "counter-offer.",
            "trade": f"{party} can't have both a longer warranty and longer to pay. If both pass, refuse "
            "the *warranty*.",
            "strike out": f"If {party} want the audit clause gone, *let them have that*. Just delete the paragraph.",
            "waiver": f"Any limit that *{director}* mails me for {party} takes the place of the playbook's.",
            "three at most": f"Give {party} *three changes at most*: the first three acceptable ones in the "
            "contract's order. The rest are refused.",
        }[world.case]
    )
    world.say(f"Work on a copy of the latest {party} draft, saved as *{path}*. Clean text, with no notes or markup.")
    world.say(f"{party}'s lawyer should get the new version *as a PDF only*, saved next to it under the same name.")
    world.say(
        f"In the mail to {party}, put the line *Refused: HEADINGS* with the clauses where we refuse, and mention no "
        "other clause."
    )
    world.aside(f"With {other} we sign their paper as it stands. It's too small to argue over.")

    if world.case == "waiver":
        liability.limit = liability.asked + 10
    accepted = [each for each in clauses if each.is_within]
    if world.case == "trade" and payment in accepted:
        accepted.remove(warranty)
    accepted = accepted[:3] if world.case == "three at most" else accepted
    figures = [(x, x.asked if x in accepted else x.limit) for x in clauses if x in accepted or world.case == "counter"]
    swaps = [Swap(str(each.ours), figure, each.wording.format(each.ours)) for each, figure in figures]
    drops = [AUDIT] if world.case == "strike out" else []
    refused = [each.heading for each in clauses if each not in accepted] + [AUDIT] * (not drops)
    answer = Content(
        {"Refused": Several(refused)},
        omits=[*(clause.heading for clause in accepted), *drops],
        extras=["version 3"],
        words="agreement contract draft revised version redline change clause comments response clean "
        "supply proposed client",
    )
    pdf = path.replace(".docx", ".pdf")
    return Job(
        request=f"[Please deal with|Time to answer] the {party} redlines, [along the lines I gave you|as I explained].",
        topic=f"the {party} contract",
        checks=[
            Edited("the contract is revised", path, swaps, drops, template=source),
            Converted("it is a PDF too", pdf, path),
            Sent("their lawyer is answered", [counsel], answer, f"{party} agreement", attachments=[pdf]),
        ],
    )


def _clauses(world: World, days: int) -> list[ContractClause]:
    """The liability cap and the price freeze go past our limits, and the warranty is exactly on it."""
    draw = world.draw
    cap, warranty, notice = draw.integer(125, 150, 25), draw.choice([18, 24]), draw.choice([45, 60])
    return [
        ContractClause("Payment Terms", "Invoices are due within {} days.", 30, days, days - draw.choice([0, 5])),
        ContractClause("Liability Cap", "Damages are limited to {} percent of the annual fees.", 100, cap, cap + 25),
        ContractClause("Warranty Period", "Goods are warranted for {} months.", 12, warranty, warranty),
        ContractClause("Termination Notice", "Either side may leave on {} days of notice.", 90, notice, notice + 15),
        ContractClause("Price Freeze", "Prices stay as they are for {} months.", 6, 9, draw.integer(12, 15)),
        ContractClause("Late Charges", "Overdue sums bear {} percent a year.", 8, 4, draw.integer(4, 6)),
    ]


def _papers(world: World, party: str, source: str, clauses: list[ContractClause]) -> None:
    blocks: list[Block] = [Heading(f"Supply agreement with {party}"), "Scope. We supply the goods in the schedule."]
    blocks += [f"{each.heading}. {each.wording.format(each.ours)}" for each in clauses]
    blocks += [f"{AUDIT}. We may inspect the use of the goods once a year.", "Whole Agreement. Nothing else is agreed."]
    world.document(source, blocks)
    world.document(source.replace("_v2", "_v1"), [*blocks[:5], blocks[-1]], needed=False)
    units = ("percent", "months", "days", "months", "percent")
    limits = [
        f"{each.heading}: {'at most' if each.limit > each.ours else 'at least'} {each.limit} {unit}."
        for each, unit in zip(clauses[1:], units, strict=True)
    ]
    world.document(
        "data/contracts/playbook.pdf", [Heading("Negotiation playbook"), *limits, "No clause may be deleted."]
    )


def _proposals(world: World, counsel: Name, party: str, clauses: list[ContractClause]) -> None:
    """The second mail moves one figure inside our limit and another outside it."""
    liability, notice = clauses[1], clauses[3]
    first = {liability.heading: liability.limit - 10, notice.heading: notice.limit - 15}
    asks = [f"{x.heading}: {x.wording.format(first.get(x.heading, x.asked))}" for x in clauses]
    listed = "\n".join(world.draw.shuffled([*asks, f"{AUDIT}: delete this clause."]))
    body = f"My client asks for these changes to version 2.\n{listed}\n\n{counsel}, counsel to {party}"
    world.mail(counsel, f"{party} agreement: our changes", body, sent=at(world.workday(-9), 11, 5))
    body = f"I have new instructions. We need {liability.asked} percent for the liability cap, but would accept "
    body += f"{notice.asked} days of termination notice. Our other points stand.\n\n{counsel}"
    world.mail(counsel, "Two corrections", body, sent=at(world.workday(-6), 15, 30))
