"""The user wants one branch's depreciation for the year entered in a register that two branches share.

Assets are written off in a straight line over the life of their class. The user overrides the life of IT equipment,
and then revises it. One asset is already written off and one was bought after the year, so both are charged nothing.
Each case adds a rule:

- by month: the year of purchase is charged by the month.
- half year: the year of purchase is charged as half a year.
- residual value: vehicles keep 20% of their cost.
- small items: cheap assets are charged in full in the year of purchase.
- reducing balance: vehicles lose 25% of their remaining value each year.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead. `world.require` draws the task again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import Job, World, cents, money, scenario

BOOK = "data/fixed_assets.xlsx"
YEAR = 2024
ITEMS = (
    ("Delivery van", "Vehicles"),
    ("Pool car", "Vehicles"),
    ("File server", "IT"),
    ("Design laptops", "IT"),
    ("Network switch", "IT"),
    ("Reception desk", "Furniture"),
    ("Archive shelving", "Furniture"),
)


@dataclass(frozen=True)
class Asset:
    """An asset is one row of the register."""

    tag: str
    item: str
    asset_class: str
    branch: str
    cost: int
    bought: date


@scenario(
    apps=("excel",),
    cases=("by month", "half year", "residual value", "small items", "reducing balance"),
    lines_of_work=("money", "buying", "premises"),
    opening=(
        "I can't put off {topic} much longer. It's the dullest job of my year.",
        "Dull suits me. It's mostly arithmetic once the policy is clear.",
    ),
)
def asset_depreciation(world: World) -> Job:
    """Work out a year's depreciation for one branch, where new and worn-out assets each need their own treatment."""
    draw = world.draw

    # The files.
    branch, other_branch = world.cities(2)
    assets = _draw_assets(world, branch, other_branch)
    register_order = draw.shuffled(assets)
    rows = [
        [asset.tag, asset.item, asset.asset_class, asset.branch, asset.cost, asset.bought, None]
        for asset in register_order
    ]
    charge_column = f"Charge {YEAR}"
    header = ["Tag", "Item", "Class", "Branch", "Cost", "Bought", charge_column]
    register = world.table(BOOK, "Register", header, rows, title="Fixed asset register")
    lives = {"Vehicles": draw.choice([5, 6, 8]), "IT": 3, "Furniture": 10}
    world.table(BOOK, "Lives", ["Class", "Useful life in years"], list(lives.items()))

    # What is said in the chat.
    matter = f"the {branch} depreciation"
    world.say(f"For {matter} I need the charge for calendar *{YEAR}*, straight line unless I say otherwise.")
    old, new = draw.sample([4, 5], 2)
    lives["IT"] = world.revised(
        old,
        new,
        first=f"Leave the Lives sheet as it is, but for IT alone {branch} has always used a life of *{old} years*.",
        then=f"I checked the accounts, and the life of IT kit at {branch} has always been *{new} years*. My mistake.",
    )
    first_year_rules = {"by month": "*by the month*, counting the month of purchase", "half year": "*half a year*"}
    first_year_rule = first_year_rules.get(world.case, "*a full year*")
    world.say(f"In the year we buy it, a {branch} asset is charged {first_year_rule}.")
    server, laptops = assets[2], assets[3]  # the file server and the design laptops of `ITEMS`
    small_item_limit = laptops.cost
    if world.case == "residual value":
        world.say(f"Vehicles at {branch} keep a residual value of *20%* of cost. Everything else goes down to nothing.")
    elif world.case == "small items":
        world.say(
            f"At {branch}, anything costing *{money(small_item_limit)}* or less is charged in full in the year it's "
            "bought."
        )
        # The server must stay on a straight line, so that the revised life of IT equipment matters.
        world.require(server.cost > small_item_limit)
    elif world.case == "reducing balance":
        world.say(f"Vehicles at {branch} go by reducing balance instead: *25%* a year of the value left on 1 January.")
    world.say(
        f"Enter {matter} in the *asset register*, to the cent, with 0 where nothing is due that year. "
        "Skip the other branch."
    )
    world.aside(f"The {other_branch} auditors want their furniture written off over 7 years, from next year on.")

    # The right answer, by row of the register.
    charges = {}
    for asset in assets:
        if asset.branch == branch:
            charge = _charge(asset, lives[asset.asset_class], world.case, small_item_limit)
            charges[register_order.index(asset)] = cents(charge)

    return Job(
        request=f"[Please fill in|Could you finish] {matter} [for me|before the auditors come].",
        topic=matter,
        checks=[register.gets("each asset has its charge", charge_column, charges)],
    )


def _draw_assets(world: World, branch: str, other_branch: str) -> list[Asset]:
    """Return one asset of the branch for each of `ITEMS`, in that order, and then two of the other branch."""
    draw = world.draw
    *tags, van_tag, server_tag = world.codes("FA", 9)
    # When each of `ITEMS` was bought. The network switch (2018) is written off, and the shelving (2025) is too new.
    years = [draw.integer(2021, 2023), YEAR, 2022, YEAR, 2018, draw.choice([2023, YEAR]), 2025]
    assets = []
    for tag, (item, asset_class), year in zip(draw.shuffled(tags), ITEMS, years, strict=True):
        cost_step = 1200 if asset_class == "Vehicles" else 120
        cost = draw.integer(12, 30) * cost_step
        assets.append(Asset(tag, item, asset_class, branch, cost, _purchase_date(world, year)))
    assets.append(Asset(van_tag, "Delivery van", "Vehicles", other_branch, 8400, _purchase_date(world, 2023)))
    assets.append(Asset(server_tag, "File server", "IT", other_branch, 8400, _purchase_date(world, 2023)))
    return assets


def _purchase_date(world: World, year: int) -> date:
    # A purchase after the year is in January, so that it is in the past whatever today is.
    month = 1 if year > YEAR else world.draw.integer(2, 11)
    return date(year, month, world.draw.integer(13, 28))


def _charge(asset: Asset, life: int, case: str, small_item_limit: int) -> float:
    """Return the asset's depreciation for the year, before rounding."""
    age = YEAR - asset.bought.year
    is_vehicle = asset.asset_class == "Vehicles"
    if case == "small items" and asset.cost <= small_item_limit:
        return asset.cost if age == 0 else 0
    if not 0 <= age <= life:
        return 0
    if case == "reducing balance" and is_vehicle:
        return asset.cost * 0.25 * 0.75**age

    share_of_cost = 0.8 if case == "residual value" and is_vehicle else 1
    share_of_year = 1.0
    if age == 0 and case == "by month":
        months_owned = 13 - asset.bought.month
        share_of_year = months_owned / 12
    elif age == 0 and case == "half year":
        share_of_year = 0.5
    return asset.cost * share_of_cost * share_of_year / life
