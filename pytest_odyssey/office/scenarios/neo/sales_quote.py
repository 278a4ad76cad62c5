from dataclasses import dataclass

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

TEMPLATE, PRICES = "data/templates/quotation.docx", "data/price_list.xlsx"
FORM = (
    Heading("Quotation"),
    "Prepared for: [Customer]",
    Table([["Code", "Quantity", "Line total"]]),
    "Total: [Total]",
    "Valid until: [Date]",
)
PRODUCTS = ("Router", "Switch", "Access point", "Firewall", "Patch panel", "Rack", "Battery unit", "Camera")


@dataclass
class Product:
    code: str
    name: str
    price: int
    cost: int
    stock: int


@scenario(apps=("email", "excel", "word"), cases=("volume", "margin floor", "short stock", "price match", "bundle"))
def sales_quote(world: World) -> Job:
    """Price what a customer asked for over two mails, and send the quotation."""
    draw = world.draw
    customer, other, rival = world.companies(3)
    buyer, stranger = world.people(2)
    old, new = draw.integer(5, 8), draw.integer(12, 16)
    valid, path = world.workday(draw.integer(6, 9)), f"data/quotes/{customer.lower()}.docx"
    products = _catalogue(world)
    wanted = _enquiry(world, buyer, customer, products)
    body = f"Could you price these?\n{products[0].name}: 3\n{products[5].name}: 8\n\n{stranger}, {other}"
    world.mail(stranger, "Request for prices", body, needed=False)
    world.document(TEMPLATE, FORM)
    matched = products[1].price * 3 // 4
    if world.case == "price match":
        body = f"So you know, {rival} offer the {products[1].name.lower()} at {money(matched)} each and the "
        body += f"{products[3].name.lower()} at {money(products[3].price - 10)} each.\n\n{buyer.first}"
        world.mail(buyer, "Other offers", body, sent=at(world.workday(-3), 15))

    percent = world.revised(
        old,
        new,
        first=f"{customer} can have *{old}%* off the current list prices.",
        then=f"I really want the {customer} business. Their discount is *{new}%* instead.",
    )
    world.say(
        {
            "volume": f"On any line of *20 units or more*, {customer} get *5 points* on top of their discount.",
            "margin floor": f"Whatever discount {customer} have, no unit may be priced below our *cost plus 10%*.",
            "short stock": f"Don't quote {customer} more of anything than we have *in stock*. Cut the "
            "quantity to that.",
            "price match": f"If {customer} mail us a competitor's unit price that *beats our discounted "
            "one*, match it.",
            "bundle": f"As a sweetener, {customer} pay for only *four in every full five* of the "
            f"{products[0].name.lower()}. The quote still shows the whole quantity.",
        }[world.case]
    )
    world.say(f"The {customer} quote is made from *{TEMPLATE}* and saved as *{path}*.")
    world.say(
        f"Give {customer} a table row for *each product they still want*, and no others. Line totals are "
        "after discount."
    )
    world.say(f"Our offer to {customer} should be valid until *<{valid}>*.")
    world.say(
        f"Send the Word file to whoever *wrote to me* from {customer}, with the line *Total: AMOUNT* in the mail."
    )
    world.aside(f"{other} asked for prices as well, but they're on credit stop, so they'll have to wait.")

    lines = []
    for product, asked in zip(products, wanted, strict=False):
        units = min(asked, product.stock) if world.case == "short stock" else asked
        off = percent + 5 * (world.case == "volume" and units >= 20)
        price = product.price * (100 - off) / 100
        if world.case == "margin floor":
            price = max(price, product.cost * 1.1)
        if world.case == "price match" and product == products[1]:
            price = matched
        free = units // 5 if world.case == "bundle" and product == products[0] else 0
        lines.append((product.code, units, cents((units - free) * price)))
    total = cents(sum(amount for _, _, amount in lines))
    rows = Content(
        rows=[(code, Quantity(units, ""), dollars(amount)) for code, units, amount in lines],
        columns=("Code", "Quantity", "Line total"),
        omits=[product.code for product in products[len(wanted) :]],
    )
    swaps = [Swap("[Customer]", customer), Swap("[Total]", total), Swap("[Date]", valid)]
    return Job(
        request=f"[Please get|Go ahead and get] the quotation out to {customer}.",
        topic=f"the {customer} quote",
        checks=[
            Edited("the quotation is filled in", path, swaps, adds=rows, template=TEMPLATE),
            Sent(
                "the buyer gets it",
                [buyer],
                Content(
                    {"Total": dollars(total)},
                    words="quote quotation offer enquiry inquiry equipment changes valid until price",
                ),
                "Our quotation",
                attachments=[path],
            ),
        ],
    )


def _catalogue(world: World) -> list[Product]:
    draw, products = world.draw, []
    for code, name in zip(draw.shuffled(world.codes("NW", 8)), draw.shuffled(PRODUCTS), strict=True):
        price = draw.integer(160, 890, 10)
        products.append(Product(code, name, price, price * draw.integer(50, 65) // 100, draw.integer(45, 90)))
    if world.case == "margin floor":
        products[2].cost = products[2].price * 86 // 100
    if world.case == "short stock":
        products[1].stock, products[3].stock = draw.integer(12, 18), draw.integer(6, 10)
    rows = sorted((each.code, each.name, each.price, each.cost, each.stock) for each in products)
    earlier = [(code, name, price - 20) for code, name, price, _, _ in rows]
    world.table(PRICES, "2024", ["Code", "Product", "List price"], earlier, needed=False)
    world.table(PRICES, "2025", ["Code", "Product", "List price", "Our cost", "In stock"], rows, title="Current prices")
    return products


def _enquiry(world: World, buyer: Name, customer: str, products: list[Product]) -> list[int]:
    """The quantities of the first four products that the customer wants in the end."""
    draw = world.draw
    wanted = [draw.choice([12, 13, 17, 18, 19]), 20, draw.integer(22, 35), draw.integer(11, 16)]
    extra = draw.integer(4, 8)
    first = [(0, wanted[0]), (1, wanted[1] - extra), (2, wanted[2]), (4, draw.integer(3, 9))]
    listed = "\n".join(f"{products[index].name}: {units}" for index, units in draw.shuffled(first))
    body = f"Please quote us for these quantities:\n{listed}\n\n{buyer}, {customer}"
    world.mail(buyer, f"Equipment for {customer}", body, sent=at(world.workday(-8), 10, 15))
    body = (
        f"Some changes. Add another {extra} of the {products[1].name.lower()}, and forget the "
        f"{products[4].name.lower()}. We also need {wanted[3]} of the {products[3].name.lower()}.\n\n{buyer.first}"
    )
    world.mail(buyer, "Second thoughts", body, sent=at(world.workday(-6), 14, 40))
    return wanted
