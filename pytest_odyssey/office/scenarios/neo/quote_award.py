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


@dataclass(frozen=True)
class Quote:
    number: str
    supplier: str
    contact: Name
    price: float
    delivery: int
    valid: date
    weeks: int
    warranty: int
    in_euros: bool = False

    def total(self, units: int) -> float:
        return cents((units * self.price + self.delivery) * (1.12 if self.in_euros else 1))


@scenario(apps=("email", "pdf", "word"), cases=("lead time", "warranty", "expired", "incumbent", "euros"))
def quote_award(world: World) -> Job:
    """Choose among quotes that came as attachments, issue the order and tell the others."""
    draw = world.draw
    city, other_city = world.cities(2)
    goods = draw.choice(["desks", "lockers", "monitors", "chairs"])
    matter, path = f"the {city} {goods}", f"data/orders/{city.lower()}_order.docx"
    old, new = draw.integer(30, 40), draw.integer(44, 60)
    quotes = _quotes(world, matter)
    world.document(TEMPLATE, FORM)
    world.document("data/templates/purchase_order_2022.docx", [*FORM[:2], "Amount: [Amount]"], needed=False)

    units = world.revised(
        old,
        new,
        first=f"We'll be buying *{old}* of {matter}. The quotes are coming to my inbox.",
        then=f"Another team is moving in, so {matter} go up to *{new}* in all.",
    )
    world.say(f"Award {matter} on the *lowest total with delivery*, going by each supplier's most recent quote.")
    world.say(
        {
            "lead time": f"Anyone who needs more than *5 weeks* to deliver {matter} is out, however cheap.",
            "warranty": f"I won't consider a quote for {matter} with less than *three years* of warranty.",
            "expired": f"A quote for {matter} is no use unless it's still valid on *<{world.workday(4)}>*, "
            "when the money is released.",
            "incumbent": f"We know *{quotes[1].supplier}*, so they get {matter} anyway if their total is within *3%* "
            "of the lowest.",
            "euros": f"If anyone quotes for {matter} in euros, convert everything at *1.12* dollars to the euro.",
        }[world.case]
    )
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

    fit = [x for x in quotes if {"lead time": x.weeks <= 5, "warranty": x.warranty >= 36}.get(world.case, True)]
    fit = [each for each in fit if world.case != "expired" or each.valid >= world.workday(4)]
    best, second, *_ = sorted(fit, key=lambda each: each.total(units))
    world.require(second.total(units) - best.total(units) > 10)
    if world.case == "incumbent" and quotes[1].total(units) <= 1.03 * best.total(units):
        world.require(best != quotes[1])
        best = quotes[1]
    world.require(best == quotes[1])
    total, pdf = best.total(units), path.replace(".docx", ".pdf")
    swaps = [Swap("[Supplier]", best.supplier), Swap("[Quote number]", best.number)]
    swaps += [Swap("[Quantity]", units), Swap("[Total]", total)]
    letter = Content(
        {"Total": dollars(total)},
        extras=[best.supplier, best.number, Quantity(units, "")],
        words="order purchase po place placing award quote quotation including incl delivery winning accepted awarded",
    )
    checks: list[OfficeCheck] = [
        Edited("the order is filled in", path, swaps, template=TEMPLATE),
        Converted("the order is a PDF too", pdf, path),
        Sent("the winner gets the order", [best.contact], letter, "Purchase order", attachments=[pdf]),
    ]
    for each in quotes:
        if each != best:
            regret = Content(
                {"Quote": each.number, "Decision": "declined"},
                omits=[best.supplier, total],
                extras=[each.supplier],
                words="quote quotation bid outcome decision occasion time submit supplier proceed",
            )
            checks.append(Sent(f"{each.supplier} is turned down", [each.contact], regret, "Your quote"))
    return Job(f"The quotes for {matter} are all in. [Please place|Go ahead and place] the order.", matter, checks)


def _quotes(world: World, matter: str) -> list[Quote]:
    """The latest of each supplier: one that only looks best, the best, a dearer one, and one with dear delivery."""
    draw, base = world.draw, world.draw.integer(190, 280)
    first, *numbers = world.codes("QT", 5)
    quotes = []
    parties = zip(draw.shuffled(numbers), world.companies(4), world.people(4), (0, 4, 11, -6), strict=True)
    for number, supplier, contact, markup in parties:
        delivery = draw.integer(900, 1100, 25) if markup < 0 else draw.integer(120, 200, 10)
        price, valid = base + markup + draw.choice([0, 0.25, 0.5]), world.workday(draw.integer(8, 20))
        quotes.append(Quote(number, supplier, contact, price, delivery, valid, draw.integer(2, 4), 48))
    quotes[1] = replace(quotes[1], weeks=5, warranty=36, valid=world.workday(4))
    quotes[0] = {
        "lead time": replace(quotes[0], weeks=6),
        "warranty": replace(quotes[0], warranty=30),
        "expired": replace(quotes[0], valid=world.workday(3)),
        "euros": replace(quotes[0], price=base - 9, in_euros=True),
    }.get(world.case, quotes[0])
    which, change = draw.choice([(1, 18), (2, -17)])
    withdrawn = replace(quotes[which], number=first, price=quotes[which].price + change)
    for each, ago in [(withdrawn, 9), *zip(quotes, draw.sample(range(2, 8), 4), strict=True)]:
        sign = "EUR " if each.in_euros else "$"
        terms = [
            ["Item", "Terms"],
            ["Price per unit", f"{sign}{each.price:.2f}"],
            ["Delivery, per order", f"{sign}{each.delivery:,}"],
            ["Lead time", f"{each.weeks} weeks"],
            ["Warranty", f"{each.warranty} months"],
            ["Valid up to and including", day(each.valid)],
        ]
        sheet = Pdf([Heading(f"{each.supplier}: quote {each.number}"), f"For {matter}, any quantity.", Table(terms)])
        body = f"Please find our quote attached.\n\n{each.contact}\n{each.supplier}"
        sent = at(world.workday(-ago), draw.integer(9, 16))
        world.mail(each.contact, f"Quote for {matter}", body, sent=sent, attachments={f"{each.number}.pdf": sheet})
    return quotes
