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
    tag: str
    item: str
    kind: str
    cost: int
    bought: date


@scenario(apps=("excel",), cases=("by month", "half year", "residual value", "small items", "reducing balance"))
def asset_depreciation(world: World) -> Job:
    """A year's depreciation for one branch, where new and worn-out assets each need their own treatment."""
    draw = world.draw
    branch, other = world.cities(2)
    tags = world.codes("FA", 9)
    years = [draw.integer(2021, 2023), YEAR, 2022, YEAR, 2018, draw.choice([2023, YEAR]), 2025]
    assets = [
        Asset(tag, item, kind, draw.integer(12, 30) * (1200 if kind == "Vehicles" else 120), _bought(world, year))
        for tag, (item, kind), year in zip(draw.sample(tags[:7], 7), ITEMS, years, strict=True)
    ]
    foreign = [Asset(tag, *ITEMS[at * 2], 8400, _bought(world, 2023)) for at, tag in enumerate(tags[7:])]
    listed = draw.shuffled([*assets, *foreign])
    rows = [[x.tag, x.item, x.kind, branch if x in assets else other, x.cost, x.bought, None] for x in listed]
    header = ["Tag", "Item", "Class", "Branch", "Cost", "Bought", f"Charge {YEAR}"]
    register = world.table(BOOK, "Register", header, rows, title="Fixed asset register")
    lives = {"Vehicles": draw.choice([5, 6, 8]), "IT": 3, "Furniture": 10}
    world.table(BOOK, "Lives", ["Class", "Useful life in years"], list(lives.items()))

    matter = f"the {branch} depreciation"
    world.say(f"For {matter} I need the charge for calendar *{YEAR}*, straight line unless I say otherwise.")
    old, new = draw.sample([4, 5], 2)
    lives["IT"] = world.revised(
        old,
        new,
        first=f"Leave the Lives sheet as it is, but for IT alone {branch} has always used a life of *{old} years*.",
        then=f"I checked the accounts, and the life of IT kit at {branch} has always been *{new} years*. My mistake.",
    )
    first_year = {"by month": "*by the month*, counting the month of purchase", "half year": "*half a year*"}
    world.say(f"In the year we buy it, a {branch} asset is charged {first_year.get(world.case, '*a full year*')}.")
    floor = assets[3].cost
    if world.case == "residual value":
        world.say(f"Vehicles at {branch} keep a residual value of *20%* of cost. Everything else goes down to nothing.")
    if world.case == "small items":
        world.say(f"At {branch}, anything costing *{money(floor)}* or less is charged in full in the year it's bought.")
        world.require(assets[2].cost > floor)
    if world.case == "reducing balance":
        world.say(f"Vehicles at {branch} go by reducing balance instead: *25%* a year of the value left on 1 January.")
    world.say(
        f"Enter {matter} in the *asset register*, to the cent, with 0 where nothing is due that year. "
        "Skip the other branch."
    )
    world.aside(f"The {other} auditors want their furniture written off over 7 years, from next year on.")

    def charge(asset: Asset) -> float:
        age, life = YEAR - asset.bought.year, lives[asset.kind]
        if world.case == "small items" and asset.cost <= floor:
            return asset.cost if age == 0 else 0
        if not 0 <= age <= life:
            return 0
        if world.case == "reducing balance" and asset.kind == "Vehicles":
            return asset.cost * 0.25 * 0.75**age
        part = {"by month": (13 - asset.bought.month) / 12, "half year": 0.5}.get(world.case, 1) if age == 0 else 1
        return asset.cost * (0.8 if world.case == "residual value" and asset.kind == "Vehicles" else 1) * part / life

    due = {listed.index(asset): cents(charge(asset)) for asset in assets}
    return Job(
        request=f"[Please fill in|Could you finish] {matter} [for me|before the auditors come].",
        topic=matter,
        checks=[register.gets("each asset has its charge", header[-1], due)],
    )


def _bought(world: World, year: int) -> date:
    return date(year, 1 if year > YEAR else world.draw.integer(2, 11), world.draw.integer(13, 28))
