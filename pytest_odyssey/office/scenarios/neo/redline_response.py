"""The other side's changes to a contract are accepted where they are within our limits, and refused where not.

Their lawyer sent the changes in one mail and corrected two in another. Our limits are in a PDF, the playbook, except
for the one on payment terms, which the user gives in the chat and later raises. The agent edits a copy of the draft and
mails it as a PDF.

Cases:
- counter: a refused figure is replaced by our own limit.
- trade: they cannot have both longer to pay and a longer warranty.
- strike out: their request to delete the audit clause is granted.
- waiver: a director mails new limits for two clauses, one of which is now wide enough.
- three at most: only the first three acceptable changes are made.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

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
    """A clause has one figure, which the other side wants changed."""

    heading: str
    wording: str
    """The clause's text, with {} for the figure."""
    unit: str
    ours: int
    """The figure in our draft."""
    limit: int
    """The furthest that we will go, which may be above or below `ours`."""
    asked: int
    """The figure that they want in the end."""

    @property
    def is_within_limit(self) -> bool:
        return abs(self.asked - self.ours) <= abs(self.limit - self.ours)


@scenario(
    apps=("word", "email", "pdf"),
    cases=("counter", "trade", "strike out", "waiver", "three at most"),
    lines_of_work=("legal", "sales", "buying", "money"),
    opening=(
        "Their lawyer has been all over {topic} with a red pen.",
        "Some of it will be reasonable, and some a try-on.",
    ),
)
def redline_response(world: World) -> Job:
    """Take into a contract those of the other side's changes that are within our limits, and answer them."""
    draw = world.draw
    party, other_party = world.companies(2)
    counsel, director = world.people(2)
    old = draw.choice([40, 45])
    new = draw.choice([60, 75])

    # The workspace: the drafts, the playbook, and the mails.
    clauses = _draw_clauses(world, payment_limit=new)
    payment, liability, warranty, notice, freeze, _ = clauses
    source = f"data/contracts/{party.lower()}_v2.docx"
    path = f"data/contracts/{party.lower()}_v3.docx"
    _add_drafts(world, party, source, clauses)
    _add_playbook(world, [clause for clause in clauses if clause is not payment])
    _mail_changes(world, counsel, party, clauses, liability, notice)
    if world.case == "waiver":
        liability.limit = liability.asked + 10
        body = (
            f"For {party} I can live with a liability cap of up to {liability.limit} percent. "
            f"On the price freeze I could go to {freeze.asked - 1} months, no further."
        )
        world.mail(director, f"{party} exceptions", body, sent=at(world.workday(-2), 16))

    # The chat.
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
    rules = {
        "counter": f"Where we refuse a figure from {party}, put *our own limit* in the contract as a counter-offer.",
        "trade": f"{party} can't have both a longer warranty and longer to pay. If both pass, refuse the *warranty*.",
        "strike out": f"If {party} want the audit clause gone, *let them have that*. Just delete the paragraph.",
        "waiver": f"Any limit that *{director}* mails me for {party} takes the place of the playbook's.",
        "three at most": (
            f"Give {party} *three changes at most*: the first three acceptable ones in the "
            "contract's order. The rest are refused."
        ),
    }
    world.say(rules[world.case])
    world.say(f"Work on a copy of the latest {party} draft, saved as *{path}*. Clean text, with no notes or markup.")
    world.say(f"{party}'s lawyer should get the new version *as a PDF only*, saved next to it under the same name.")
    world.say(
        f"In the mail to {party}, put the line *Refused: HEADINGS* with the clauses where we refuse, and mention no "
        "other clause."
    )
    world.aside(f"With {other_party} we sign their paper as it stands. It's too small to argue over.")

    # The right answer.
    accepted = [clause for clause in clauses if clause.is_within_limit]
    if world.case == "trade" and payment in accepted:
        accepted.remove(warranty)
    elif world.case == "three at most":
        accepted = accepted[:3]
    swaps = []
    for clause in clauses:
        sentence = clause.wording.format(clause.ours)
        if clause in accepted:
            swaps.append(Swap(str(clause.ours), clause.asked, within=sentence))
        elif world.case == "counter":
            swaps.append(Swap(str(clause.ours), clause.limit, within=sentence))
    refused = [clause.heading for clause in clauses if clause not in accepted]
    drops = []
    if world.case == "strike out":
        drops.append(AUDIT)
    else:
        refused.append(AUDIT)

    # The checks.
    answer = Content(
        {"Refused": Several(refused)},
        omits=[*(clause.heading for clause in accepted), *drops],
        allowed_extras=["version 3"],
        misleading=["agreed", "all changes", "accepted", "signed"],
        allowed_words="agreement contract draft revised version redline change clause comments response clean supply "
        "proposed client back",
    )
    pdf = path.replace(".docx", ".pdf")
    return Job(
        request=f"[Please deal with|Time to answer] the {party} redlines, [along the lines I gave you|as I explained].",
        topic=f"the {party} contract",
        checks=[
            Edited("the contract is revised", path, swaps, drops, template=source),
            Converted("it is a PDF too", pdf, source=path),
            Sent("their lawyer is answered", [counsel], answer, subject=f"{party} agreement", attachments=[pdf]),
        ],
    )


def _draw_clauses(world: World, payment_limit: int) -> list[ContractClause]:
    """Draw the six clauses. They ask too much on liability and the price freeze, and exactly our limit on warranty."""
    draw = world.draw
    cap = draw.integer(125, 150, step=25)
    warranty = draw.choice([18, 24])
    notice = draw.choice([45, 60])
    days_to_pay = payment_limit - draw.choice([0, 5])
    freeze = draw.integer(12, 15)
    interest = draw.integer(4, 6)
    return [
        ContractClause(
            "Payment Terms", "Invoices are due within {} days.", "days", ours=30, limit=payment_limit, asked=days_to_pay
        ),
        ContractClause(
            "Liability Cap",
            "Damages are limited to {} percent of the annual fees.",
            "percent",
            ours=100,
            limit=cap,
            asked=cap + 25,
        ),
        ContractClause(
            "Warranty Period", "Goods are warranted for {} months.", "months", ours=12, limit=warranty, asked=warranty
        ),
        ContractClause(
            "Termination Notice",
            "Either side may leave on {} days of notice.",
            "days",
            ours=90,
            limit=notice,
            asked=notice + 15,
        ),
        ContractClause(
            "Price Freeze", "Prices stay as they are for {} months.", "months", ours=6, limit=9, asked=freeze
        ),
        ContractClause(
            "Late Charges", "Overdue sums bear {} percent a year.", "percent", ours=8, limit=4, asked=interest
        ),
    ]


def _add_drafts(world: World, party: str, source: str, clauses: list[ContractClause]) -> None:
    """Add the latest draft, and an earlier one that lacks the later clauses."""
    blocks: list[Block] = [Heading(f"Supply agreement with {party}"), "Scope. We supply the goods in the schedule."]
    blocks += [f"{clause.heading}. {clause.wording.format(clause.ours)}" for clause in clauses]
    blocks += [f"{AUDIT}. We may inspect the use of the goods once a year.", "Whole Agreement. Nothing else is agreed."]
    world.document(source, blocks)
    world.document(source.replace("_v2", "_v1"), [*blocks[:5], blocks[-1]], needed=False)


def _add_playbook(world: World, clauses: list[ContractClause]) -> None:
    blocks: list[Block] = [Heading("Negotiation playbook")]
    for clause in clauses:
        bound = "at most" if clause.limit > clause.ours else "at least"
        blocks.append(f"{clause.heading}: {bound} {clause.limit} {clause.unit}.")
    blocks.append("No clause may be deleted.")
    world.document("data/contracts/playbook.pdf", blocks)


def _mail_changes(
    world: World,
    counsel: Name,
    party: str,
    clauses: list[ContractClause],
    liability: ContractClause,
    notice: ContractClause,
) -> None:
    """Add the lawyer's two mails. The second moves the liability cap outside our limit, and the notice inside it."""
    first_figures = {clause.heading: clause.asked for clause in clauses}
    first_figures[liability.heading] = liability.limit - 10
    first_figures[notice.heading] = notice.limit - 15
    asks = [f"{clause.heading}: {clause.wording.format(first_figures[clause.heading])}" for clause in clauses]
    listed = "\n".join(world.draw.shuffled([*asks, f"{AUDIT}: delete this clause."]))
    body = f"My client asks for these changes to version 2.\n{listed}\n\n{counsel}, counsel to {party}"
    world.mail(counsel, f"{party} agreement: our changes", body, sent=at(world.workday(-9), 11, 5))

    body = (
        f"I have new instructions. We need {liability.asked} percent for the liability cap, but would accept "
        f"{notice.asked} days of termination notice. Our other points stand.\n\n{counsel}"
    )
    world.mail(counsel, "Two corrections", body, sent=at(world.workday(-6), 15, 30))
