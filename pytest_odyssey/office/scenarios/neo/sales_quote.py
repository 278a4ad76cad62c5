"""A customer is sent a quotation for the four products that they still want after two mails.

The second mail adds to one quantity, drops a product and asks for another. The customer's discount is revised in the
chat. The agent fills in the template from the current price list, and mails it.

Cases:
- volume: a line of 20 units or more gets five more points of discount.
- margin floor: no unit is priced below cost plus 10%.
- short stock: a quantity is cut to what is in stock.
- price match: a competitor's price is matched if it beats the discounted one.
- bundle: every fifth unit of one product is free.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

from dataclasses import astuple, dataclass

from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Job,
    Name,
    Quantity,
    Sent,
    Swap,
    Table,
    World,
    at,
    cents,
    dollars,
    money,
    scenario,
)

TEMPLATE = "data/templates/quotation.docx"
PRICES = "data/price_list.xlsx"
FORM = (
    Heading("Quotation"),
    "Prepared for: [Customer]",
    Table([["Code", "Quantity", "Line total"]]),
    "Total: [Total]",
    "Valid until: [Date]",
)
PRODUCTS = ("Router", "Switch", "Access point", "Firewall", "Patch panel", "Rack", "Battery unit", "Camera")
VOLUME_UNITS = 20


@dataclass
class Product:
    """A product is a row of the current price list."""

    code: str
    name: str
    price: int
    cost: int
    stock: int


@scenario(
    apps=("email", "excel", "word"),
    cases=("volume", "margin floor", "short stock", "price match", "bundle"),
    lines_of_work=("sales", "money"),
    opening=(
        "I'm quite hopeful about {topic}. It could be a good account.",
        "Then let's make it a tidy one.",
    ),
)
def sales_quote(world: World) -> Job:
    """Price what a customer asked for over two mails, and send the quotation."""
    draw = world.draw
    customer, other_customer, rival = world.companies(3)
    buyer, stranger = world.people(2)
    old = draw.integer(5, 8)  # the discount in percent, before and after the revision
    new = draw.integer(12, 16)
    valid_until = world.workday(draw.integer(6, 9))
    path = f"data/quotes/{customer.lower()}.docx"

    # The files. The customer ends up wanting the first four products, and most of the cases turn on one of those.
    products = _draw_products(world)
    first, second, third, fourth, *unwanted = products
    if world.case == "margin floor":
        third.cost = third.price * 86 // 100  # so that cost plus 10% is above the discounted price
    elif world.case == "short stock":
        second.stock = draw.integer(12, 18)
        fourth.stock = draw.integer(6, 10)
    _add_price_lists(world, products)
    world.document(TEMPLATE, FORM)

    # The mails: the enquiry, another customer's, and in one case a rival's prices, of which only the first beats ours.
    quantities = _mail_enquiry(world, buyer, customer, products)
    body = f"Could you price these?\n{first.name}: 3\n{unwanted[1].name}: 8\n\n{stranger}, {other_customer}"
    world.mail(stranger, "Request for prices", body, needed=False)
    rival_price = second.price * 3 // 4
    if world.case == "price match":
        body = (
            f"So you know, {rival} offer the {second.name.lower()} at {money(rival_price)} each and the "
            f"{fourth.name.lower()} at {money(fourth.price - 10)} each.\n\n{buyer.first}"
        )
        world.mail(buyer, "Other offers", body, sent=at(world.workday(-3), 15))

    # The chat.
    percent = world.revised(
        old,
        new,
        first=f"{customer} can have *{old}%* off the current list prices.",
        then=f"I really want the {customer} business. Their discount is *{new}%* instead.",
    )
    rules = {
        "volume": f"On any line of *20 units or more*, {customer} get *5 points* on top of their discount.",
        "margin floor": f"Whatever discount {customer} have, no unit may be priced below our *cost plus 10%*.",
        "short stock": f"Don't quote {customer} more of anything than we have *in stock*. Cut the quantity to that.",
        "price match": f"If {customer} mail us a competitor's unit price that *beats our discounted one*, match it.",
        "bundle": (
            f"As a sweetener, {customer} pay for only *four in every full five* of the {first.name.lower()}. "
            "The quote still shows the whole quantity."
        ),
    }
    world.say(rules[world.case])
    world.say(f"The {customer} quote is made from *{TEMPLATE}* and saved as *{path}*.")
    world.say(
        f"Give {customer} a table row for *each product they still want*, and no others. Line totals are "
        "after discount."
    )
    world.say(f"Our offer to {customer} should be valid until *<{valid_until}>*.")
    world.say(
        f"Send the Word file to whoever *wrote to me* from {customer}, with the line *Total: AMOUNT* in the mail."
    )
    world.aside(f"{other_customer} asked for prices as well, but they're on credit stop, so they'll have to wait.")

    # The right answer.
    lines = []
    for product, asked in zip((first, second, third, fourth), quantities, strict=True):
        units = min(asked, product.stock) if world.case == "short stock" else asked
        discount = percent + 5 if world.case == "volume" and units >= VOLUME_UNITS else percent
        price = product.price * (100 - discount) / 100
        paid_units = units
        if world.case == "margin floor":
            price = max(price, product.cost * 1.1)
        elif world.case == "price match" and product is second:
            price = rival_price
        elif world.case == "bundle" and product is first:
            paid_units -= units // 5
        lines.append((product.code, units, cents(paid_units * price)))
    total = cents(sum(amount for _, _, amount in lines))

    # The checks.
    rows = Content(
        rows=[(code, Quantity(units, ""), dollars(amount)) for code, units, amount in lines],
        columns=("Code", "Quantity", "Line total"),
        omits=[product.code for product in unwanted],
    )
    swaps = [Swap("[Customer]", customer), Swap("[Total]", total), Swap("[Date]", valid_until)]
    letter = Content(
        {"Total": dollars(total)},
        allowed_words="quote quotation offer enquiry inquiry equipment changes valid until price",
    )
    return Job(
        request=f"[Please get|Go ahead and get] the quotation out to {customer}.",
        topic=f"the {customer} quote",
        checks=[
            Edited("the quotation is filled in", path, swaps, adds=rows, template=TEMPLATE),
            Sent("the buyer gets it", [buyer], letter, subject="Our quotation", attachments=[path]),
        ],
    )


def _draw_products(world: World) -> list[Product]:
    draw = world.draw
    codes = draw.shuffled(world.codes("NW", len(PRODUCTS)))
    products = []
    for code, name in zip(codes, draw.shuffled(PRODUCTS), strict=True):
        price = draw.integer(160, 890, step=10)
        cost = price * draw.integer(50, 65) // 100
        products.append(Product(code, name, price, cost, stock=draw.integer(45, 90)))
    return products


def _add_price_lists(world: World, products: list[Product]) -> None:
    """Add last year's prices, which are a little lower, and the current ones."""
    listed = sorted(products, key=lambda product: product.code)
    earlier = [(product.code, product.name, product.price - 20) for product in listed]
    rows = [astuple(product) for product in listed]
    world.table(PRICES, "2024", ["Code", "Product", "List price"], earlier, needed=False)
    world.table(PRICES, "2025", ["Code", "Product", "List price", "Our cost", "In stock"], rows, title="Current prices")


def _mail_enquiry(world: World, buyer: Name, customer: str, products: list[Product]) -> list[int]:
    """Add the buyer's two mails, and return how many of each of the first four products they want in the end."""
    draw = world.draw
    first, second, third, fourth, dropped, *_ = products
    first_units = draw.choice([12, 13, 17, 18, 19])  # under the volume discount, and no multiple of five
    third_units = draw.integer(22, 35)
    fourth_units = draw.integer(11, 16)
    top_up = draw.integer(4, 8)  # brings the second product exactly to the volume discount

    asked_at_first = [
        (first, first_units),
        (second, VOLUME_UNITS - top_up),
        (third, third_units),
        (dropped, draw.integer(3, 9)),
    ]
    listed = "\n".join(f"{product.name}: {units}" for product, units in draw.shuffled(asked_at_first))
    body = f"Please quote us for these quantities:\n{listed}\n\n{buyer}, {customer}"
    world.mail(buyer, f"Equipment for {customer}", body, sent=at(world.workday(-8), 10, 15))
    body = (
        f"Some changes. Add another {top_up} of the {second.name.lower()}, and forget the "
        f"{dropped.name.lower()}. We also need {fourth_units} of the {fourth.name.lower()}.\n\n{buyer.first}"
    )
    world.mail(buyer, "Second thoughts", body, sent=at(world.workday(-6), 14, 40))
    return [first_units, VOLUME_UNITS, third_units, fourth_units]
