"""Three dishes on a canteen's menu are repriced from the caterer's new costs, and the menu is saved as a PDF.

A new price is the cost plus a margin. The user gives one margin, and later another.

Cases:
- markup: the margin is a percentage.
- fixed margin: it is a number of cents.
- only rises: as "fixed margin", but no price goes down.
- whole dollars: as "markup", rounded up to whole dollars.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

import math

from pytest_odyssey.office.authoring import Converted, Job, World, cents, money, scenario

DISHES = ("Soup", "Falafel wrap", "Lasagne", "Green salad", "Fish pie", "Flapjack")
COST_OVER_PRICE = (0.3, -0.1, -3.1)
"""Each new cost minus its dish's old price, in dollars. The last is so low that "only rises" keeps the old price."""


@scenario(
    apps=("email", "excel", "pdf"),
    cases=("markup", "fixed margin", "only rises", "whole dollars"),
    tasks=8,
    lines_of_work=("premises", "buying", "sales"),
    opening=(
        "The prices at {topic} need redoing, which will make me popular.",
        "Lunch is always a sensitive subject.",
    ),
)
def reprint_menu(world: World) -> Job:
    """Reprice a menu from the caterer's mail, and print it."""
    draw = world.draw
    city, other_city = world.cities(2)
    caterer = world.person()

    # The workspace: the menu, the caterer's mail, and their mail about another canteen.
    path = f"data/menu_{city.lower()}.xlsx"
    prices = [draw.integer(400, 1100, step=50) / 100 for _ in DISHES]
    table = world.table(path, "Menu", ["Dish", "Price"], list(zip(DISHES, prices, strict=True)))
    changed = draw.sample(range(len(DISHES)), 3)
    costs = {index: cents(prices[index] + shift) for index, shift in zip(changed, COST_OVER_PRICE, strict=True)}
    listed = "\n".join(f"{DISHES[index]}: {money(cost)}" for index, cost in costs.items())
    world.mail(caterer, f"New costs for {city}", f"These are what we will charge you per portion:\n{listed}")
    world.mail(caterer, f"New costs for {other_city}", f"{DISHES[changed[0]]}: $2.20 per portion.", needed=False)

    # The chat.
    old, new = draw.sample([20, 30, 40, 50], 2)
    phrase = {
        "markup": "the new cost plus {}%",
        "fixed margin": "the new cost plus {} cents",
        "only rises": "the new cost plus {} cents, unless that would lower it",
        "whole dollars": "the new cost plus {}%, rounded up to whole dollars",
    }[world.case]
    target = f"data/{draw.choice(['counter_card', 'menu_board', 'price_sign'])}.pdf"
    world.say(f"The caterer mailed me new costs for the {city} canteen. *Only those dishes* change on its menu sheet.")
    margin = world.revised(
        old,
        new,
        first=f"A dish's price in the {city} canteen becomes *{phrase.format(old)}*.",
        then=f"New sum for the {city} canteen: a price becomes *{phrase.format(new)}*.",
    )
    world.say(f"When the {city} canteen's prices are in, the counter needs the menu as *{target}*.")
    world.aside(f"The {other_city} canteen sells everything at cost, since the union insisted.")

    # The right answer.
    new_prices = {index: _new_price(world.case, cost, margin, prices[index]) for index, cost in costs.items()}
    return Job(
        request=f"[Please redo|Redo] the {city} canteen's menu.",
        topic=f"the {city} canteen",
        checks=[
            table.gets("the prices are changed", "Price", new_prices),
            Converted("it is printed", target, source=path),
        ],
        atomic=f"For each dish in the caterer's mail on {city}, set its price in {path} to {phrase.format(margin)}. "
        f"Then convert it to {target}.",
    )


def _new_price(case: str, cost: float, margin: int, old_price: float) -> float:
    """Add the margin to a cost, as cents or as a percentage, whichever the case says."""
    plus_cents = cents(cost + margin / 100)
    plus_percent = cents(cost * (100 + margin) / 100)
    if case == "fixed margin":
        return plus_cents
    if case == "only rises":
        return max(plus_cents, old_price)
    if case == "whole dollars":
        return float(math.ceil(plus_percent))
    return plus_percent
