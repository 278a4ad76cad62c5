"""An order is placed with the supplier whose quote is lowest, and the other bidders are turned down.

The quotes are PDFs attached to mails, and one supplier has quoted twice. The quantity is revised in the chat. The agent
fills in the purchase order, mails its PDF to the winner, and tells the losers nothing of who won.

In every case, a rule sets aside the quote that looks cheapest:
- lead time: it takes too long to deliver.
- warranty: its warranty is too short.
- expired: it runs out a day too soon.
- incumbent: the known supplier wins if its total is within 3% of the lowest.
- euros: it is in euros, and dearer once converted.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass, replace
from datetime import date

from pytest_odyssey.office.authoring import (
    Content,
    Converted,
    Edited,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Pdf,
    Quantity,
    Sent,
    Swap,
    Table,
    World,
    at,
    cents,
    day,
    dollars,
    scenario,
    workdays_after,
)

TEMPLATE = "data/templates/purchase_order.docx"
FORM = (
    Heading("Purchase order"),
    "Supplier: [Supplier]",
    "Your quote: [Quote number]",
    "Quantity: [Quantity]",
    "Total in dollars, with delivery: [Total]",
    "Our standard terms of purchase apply.",
)
MAX_LEAD_WEEKS = 5
MIN_WARRANTY_MONTHS = 36
DOLLARS_PER_EURO = 1.12


@dataclass(frozen=True)
class Quote:
    """A quote is a supplier's terms for any quantity of the goods."""

    number: str
    supplier: str
    contact: Name
    unit_price: float
    delivery_charge: int
    valid_until: date
    lead_weeks: int
    warranty_months: int = 48
    in_euros: bool = False

    def total(self, units: int) -> float:
        """Return the cost of an order in dollars, with delivery."""
        exchange_rate = DOLLARS_PER_EURO if self.in_euros else 1
        return cents((units * self.unit_price + self.delivery_charge) * exchange_rate)


@scenario(
    apps=("email", "pdf", "word"),
    cases=("lead time", "warranty", "expired", "incumbent", "euros"),
    lines_of_work=("buying", "money"),
    opening=(
        "I'm shopping around for {topic}, and every supplier swears they're the cheapest.",
        "They can't all be. We'll see.",
    ),
)
def quote_award(world: World) -> Job:
    """Choose among quotes that came as attachments, issue the order and tell the others."""
    draw = world.draw
    city, other_city = world.cities(2)
    goods = draw.choice(["desks", "lockers", "monitors", "chairs"])
    matter = f"the {city} {goods}"
    path = f"data/orders/{city.lower()}_order.docx"
    old = draw.integer(30, 40)
    new = draw.integer(44, 60)
    funds_released = world.workday(4)

    # The workspace: the quotes in the inbox, the template, and an old template.
    base_price = draw.integer(190, 280)
    superseded_number, *numbers = world.codes("QT", 5)
    quotes = _draw_quotes(world, numbers, base_price, funds_released)
    _, winner, dearer, _ = quotes
    # One supplier first sent another unit price, to mislead: the winner a higher one, or the dearer one a lower.
    requoted, difference = draw.choice([(winner, 18), (dearer, -17)])
    superseded = replace(requoted, number=superseded_number, unit_price=requoted.unit_price + difference)
    days_since_sent = draw.sample(range(2, 8), len(quotes))
    _mail_quote(world, matter, superseded, days_ago=9)
    for quote, days_ago in zip(quotes, days_since_sent, strict=True):
        _mail_quote(world, matter, quote, days_ago=days_ago)
    world.document(TEMPLATE, FORM)
    world.document("data/templates/purchase_order_2022.docx", [*FORM[:2], "Amount: [Amount]"], needed=False)

    # The chat.
    units = world.revised(
        old,
        new,
        first=f"We'll be buying *{old}* of {matter}. The quotes are coming to my inbox.",
        then=f"Another team is moving in, so {matter} go up to *{new}* in all.",
    )
    world.say(f"Award {matter} on the *lowest total with delivery*, going by each supplier's most recent quote.")
    rules = {
        "lead time": f"Anyone who needs more than *5 weeks* to deliver {matter} is out, however cheap.",
        "warranty": f"I won't consider a quote for {matter} with less than *three years* of warranty.",
        "expired": (
            f"A quote for {matter} is no use unless it's still valid on *<{funds_released}>*, "
            "when the money is released."
        ),
        "incumbent": (
            f"We know *{winner.supplier}*, so they get {matter} anyway if their total is within *3%* of the lowest."
        ),
        "euros": f"If anyone quotes for {matter} in euros, convert everything at *1.12* dollars to the euro.",
    }
    world.say(rules[world.case])
    world.say(f"For {matter}, fill in *{TEMPLATE}* and save it as *{path}*, with a PDF of the same name beside it.")
    world.say(
        f"Whoever sent the winning quote for {matter} gets *just the PDF* of the order, with the line *Total: "
        "AMOUNT* in the mail."
    )
    world.say(
        f"Turn down each losing bidder for {matter} in a mail of their own: *Quote: NUMBER* for their latest, and "
        "*Decision: declined*. "
        "They mustn't learn who won or at what price."
    )
    world.aside(f"For the {other_city} whiteboards just take whoever is quickest. We need {old - 12} of them.")

    # The right answer.
    eligible = [quote for quote in quotes if _is_eligible(quote, world.case, funds_released)]
    best, runner_up, *_ = sorted(eligible, key=lambda quote: quote.total(units))
    world.require(runner_up.total(units) - best.total(units) > 10)  # no near tie
    if world.case == "incumbent" and winner.total(units) <= 1.03 * best.total(units):
        world.require(best != winner)  # the known supplier must owe its win to the rule
        best = winner
    world.require(best == winner)  # the quote that was drawn to win does win

    # The checks.
    total = best.total(units)
    pdf = path.replace(".docx", ".pdf")
    swaps = [
        Swap("[Supplier]", best.supplier),
        Swap("[Quote number]", best.number),
        Swap("[Quantity]", units),
        Swap("[Total]", total),
    ]
    letter = Content(
        {"Total": dollars(total)},
        allowed_extras=[best.supplier, best.number, Quantity(units, "")],
        allowed_words="order purchase po place placing award quote quotation including incl delivery winning "
        "accepted awarded",
    )
    checks: list[OfficeCheck] = [
        Edited("the order is filled in", path, swaps, template=TEMPLATE),
        Converted("the order is a PDF too", pdf, source=path),
        Sent("the winner gets the order", [best.contact], letter, subject="Purchase order", attachments=[pdf]),
    ]
    for quote in quotes:
        if quote != best:
            regret = Content(
                {"Quote": quote.number, "Decision": "declined"},
                omits=[best.supplier, total],
                allowed_extras=[quote.supplier],
                misleading=["order confirmed", "order confirmation", "purchase order", "order placed"],
                allowed_words="quote quotation bid outcome decision occasion time submit supplier proceed turning down",
            )
            checks.append(Sent(f"{quote.supplier} is turned down", [quote.contact], regret, subject="Your quote"))
    request = f"The quotes for {matter} are all in. [Please place|Go ahead and place] the order."
    return Job(request=request, topic=matter, checks=checks)


def _draw_quotes(world: World, numbers: list[str], base_price: int, funds_released: date) -> list[Quote]:
    """Draw each supplier's latest quote: a decoy, the winner, a dearer one, and one with dear delivery."""
    draw = world.draw
    quotes = []
    # The last tuple has each quote's dollars per unit above the base price, in the order of the docstring.
    parties = zip(draw.shuffled(numbers), world.companies(4), world.people(4), (0, 4, 11, -6), strict=True)
    for number, supplier, contact, markup in parties:
        delivery = draw.integer(900, 1100, step=25) if markup < 0 else draw.integer(120, 200, step=10)
        unit_price = base_price + markup + draw.choice([0, 0.25, 0.5])
        valid_until = world.workday(draw.integer(8, 20))
        quotes.append(
            Quote(number, supplier, contact, unit_price, delivery, valid_until, lead_weeks=draw.integer(2, 4))
        )

    # The winner only just meets every condition. The decoy looks cheapest, but loses by the case's rule.
    decoy, winner, *others = quotes
    winner = replace(winner, lead_weeks=MAX_LEAD_WEEKS, warranty_months=MIN_WARRANTY_MONTHS, valid_until=funds_released)
    if world.case == "lead time":
        decoy = replace(decoy, lead_weeks=MAX_LEAD_WEEKS + 1)
    elif world.case == "warranty":
        decoy = replace(decoy, warranty_months=MIN_WARRANTY_MONTHS - 6)
    elif world.case == "expired":
        decoy = replace(decoy, valid_until=workdays_after(funds_released, -1))
    elif world.case == "euros":
        decoy = replace(decoy, unit_price=base_price - 9, in_euros=True)
    return [decoy, winner, *others]


def _mail_quote(world: World, matter: str, quote: Quote, *, days_ago: int) -> None:
    currency = "EUR " if quote.in_euros else "$"
    terms = [
        ["Item", "Terms"],
        ["Price per unit", f"{currency}{quote.unit_price:.2f}"],
        ["Delivery, per order", f"{currency}{quote.delivery_charge:,}"],
        ["Lead time", f"{quote.lead_weeks} weeks"],
        ["Warranty", f"{quote.warranty_months} months"],
        ["Valid up to and including", day(quote.valid_until)],
    ]
    pdf = Pdf([Heading(f"{quote.supplier}: quote {quote.number}"), f"For {matter}, any quantity.", Table(terms)])
    body = f"Please find our quote attached.\n\n{quote.contact}\n{quote.supplier}"
    sent = at(world.workday(-days_ago), world.draw.integer(9, 16))
    world.mail(quote.contact, f"Quote for {matter}", body, sent=sent, attachments={f"{quote.number}.pdf": pdf})


def _is_eligible(quote: Quote, case: str, funds_released: date) -> bool:
    if case == "lead time":
        return quote.lead_weeks <= MAX_LEAD_WEEKS
    if case == "warranty":
        return quote.warranty_months >= MIN_WARRANTY_MONTHS
    if case == "expired":
        return quote.valid_until >= funds_released
    return True
