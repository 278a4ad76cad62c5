"""A building's costs are shared among its five tenants, with live formulas in a workbook.

The key by which they are shared (floor area, headcount or desks) is revised in the chat. The budget and a lift repair
stand in the same sheet as the costs, and must be left out.

Cases:
- one key: every cost is shared by the key.
- rent apart: rent is shared by floor area, and the rest by the key.
- exempt tenant: one tenant pays nothing.
- flat fee first: each tenant pays a flat fee, and only the rest is shared.
- direct charge: one tenant pays for security alone.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from pytest_odyssey.office.authoring import Cells, Job, World, cents, money, scenario

BOOK = "data/building_costs.xlsx"
COST_RANGES = {"Rent": (9000, 16000), "Cleaning": (900, 2200), "Power": (1400, 3000), "Security": (700, 1900)}
"""The actual figures of these costs stand in Costs!C2:C5, in this order."""
KEY_COLUMNS = {"floor area": "B", "headcount": "C", "desks": "D"}
"""The column of each key on the Tenants sheet."""
TENANT_ROWS = range(4, 9)
"""The rows of the five tenants on the Tenants sheet, below its title and header."""


@scenario(
    apps=("excel",),
    cases=("one key", "rent apart", "exempt tenant", "flat fee first", "direct charge"),
    lines_of_work=("premises", "money"),
    opening=(
        "The tenants want to know how {topic} will be divided.",
        "They'll want to see how it was worked out, too.",
    ),
)
def shared_cost_split(world: World) -> Job:
    """Share a building's costs among its tenants, with formulas that follow the figures."""
    draw = world.draw
    house, other_house = (f"{name} House" for name in world.projects(2))
    tenants = world.companies(5)

    # The workbook, and as a distractor a file for last quarter that repeats three of its costs.
    sizes = [
        {"floor area": draw.integer(80, 420, step=10), "headcount": draw.integer(6, 40), "desks": draw.integer(8, 45)}
        for _ in tenants
    ]
    costs = {item: draw.integer(low, high, step=10) for item, (low, high) in COST_RANGES.items()}
    header = ["Tenant", "Floor area", "Headcount", "Desks", "Share"]
    rows = [[tenant, *size.values(), None] for tenant, size in zip(tenants, sizes, strict=True)]
    table = world.table(BOOK, "Tenants", header, rows, title=f"{house}, this quarter")
    bills = [[item, cost - draw.integer(50, 400, step=10), cost] for item, cost in costs.items()]
    bills += [["Lift repair", 0, draw.integer(1500, 4000, step=50)]]
    world.table(BOOK, "Costs", ["Cost", "Budget", "Actual"], bills)
    world.table("data/building_costs_last_quarter.xlsx", "Costs", ["Cost", "Budget", "Actual"], bills[:3], needed=False)

    # The chat.
    keys = ["headcount", "desks"] if world.case == "rent apart" else list(KEY_COLUMNS)
    old, new = draw.sample(keys, 2)
    key = world.revised(
        old,
        new,
        first=f"Costs at {house} get shared in proportion to *{old}*, unless I've given a rule for one of them.",
        then=f"The {house} tenants voted to change the general key: it's *{new}* from this quarter on.",
    )
    world.say(f"What we pass on at {house} is the *actual* spend, never the budget.")
    world.say(f"The landlord is paying for the *lift repair* at {house}, so keep that out of the tenants' shares.")
    world.say(f"I want the {house} shares as *live formulas* in the Share column, with no helper cells anywhere.")
    world.aside(f"Over at {other_house} they just split everything equally, and the roof is billed on top.")
    chosen = draw.integer(0, len(tenants) - 1)  # the tenant who is exempt, or who pays for security
    fee = draw.integer(200, 500, step=50)
    rules = {
        "rent apart": f"Rent at {house} always goes by *floor area*, whatever key the other costs use.",
        "exempt tenant": f"*{tenants[chosen]}* gets a share of 0 at {house} this quarter. The others carry it all.",
        "flat fee first": f"Each {house} tenant pays a flat *{money(fee)}* toward the costs; only the rest is shared.",
        "direct charge": f"Security at {house} is there for *{tenants[chosen]}* alone, so it all goes in their share.",
    }
    if world.case in rules:
        world.say(rules[world.case])

    # The right answer. A share is a part of the pool, by weight, plus any surcharge of the tenant's own.
    # Each term is worked out twice: as a number for the check, and as a piece of the reference solution's formula.
    column = KEY_COLUMNS[key]
    weights = [size[key] for size in sizes]
    total_weight_formula = f"SUM({column}4:{column}8)"
    pool = sum(costs.values())
    pool_formula = "SUM(Costs!C2:C5)"
    surcharges: dict[int, tuple[float, str]] = {}
    if world.case == "rent apart":
        pool -= costs["Rent"]
        pool_formula = "SUM(Costs!C3:C5)"
        total_area = sum(size["floor area"] for size in sizes)
        for index, row in enumerate(TENANT_ROWS):
            rent = costs["Rent"] * sizes[index]["floor area"] / total_area
            surcharges[index] = (rent, f"+Costs!C2*B{row}/SUM(B4:B8)")
    elif world.case == "exempt tenant":
        weights[chosen] = 0
        total_weight_formula = f"({total_weight_formula}-{column}{TENANT_ROWS[chosen]})"
    elif world.case == "flat fee first":
        pool -= len(tenants) * fee
        pool_formula = f"({pool_formula}-{len(tenants)}*{fee})"
        surcharges = dict.fromkeys(range(len(tenants)), (fee, f"+{fee}"))
    elif world.case == "direct charge":
        pool -= costs["Security"]
        pool_formula = "SUM(Costs!C2:C4)"
        surcharges[chosen] = (costs["Security"], "+Costs!C5")

    shares = {}
    formulas = {}
    for index, row in enumerate(TENANT_ROWS):
        cell = table.cell(index, "Share")
        surcharge, surcharge_formula = surcharges.get(index, (0, ""))
        shares[cell] = cents(pool * weights[index] / sum(weights) + surcharge)
        if weights[index] > 0:  # an exempt tenant's 0 need not be a formula
            formulas[cell] = f"=ROUND({pool_formula}*{column}{row}/{total_weight_formula}{surcharge_formula},2)"

    return Job(
        request=f"[Please split|Go ahead and split] the {house} costs between the tenants, to the cent.",
        topic=f"the {house} costs",
        checks=[Cells("each tenant's share is a live formula", BOOK, "Tenants", shares, formulas)],
    )
