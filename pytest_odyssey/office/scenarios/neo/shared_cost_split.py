from pytest_odyssey.office.authoring import Cells, Job, World, cents, money, scenario

BOOK = "data/building_costs.xlsx"
COSTS = {"Rent": (9000, 16000), "Cleaning": (900, 2200), "Power": (1400, 3000), "Security": (700, 1900)}
KEYS = {"floor area": "B", "headcount": "C", "desks": "D"}


@scenario(apps=("excel",), cases=("one key", "rent apart", "exempt tenant", "flat fee first", "direct charge"))
def shared_cost_split(world: World) -> Job:
    """Share a building's costs among its tenants, with formulas that follow the figures."""
    draw = world.draw
    house, other = (f"{name} House" for name in world.projects(2))
    tenants = world.companies(5)
    sizes = [[draw.integer(80, 420, 10), draw.integer(6, 40), draw.integer(8, 45)] for _ in tenants]
    costs = {item: draw.integer(*limits, 10) for item, limits in COSTS.items()}
    header = ["Tenant", "Floor area", "Headcount", "Desks", "Share"]
    rows = [[tenant, *size, None] for tenant, size in zip(tenants, sizes, strict=True)]
    grid = world.table(BOOK, "Tenants", header, rows, title=f"{house}, this quarter")
    bills = [[item, cost - draw.integer(50, 400, 10), cost] for item, cost in costs.items()]
    bills += [["Lift repair", 0, draw.integer(1500, 4000, 50)]]
    world.table(BOOK, "Costs", ["Cost", "Budget", "Actual"], bills)
    world.table("data/building_costs_last_quarter.xlsx", "Costs", ["Cost", "Budget", "Actual"], bills[:3], needed=False)

    old, new = draw.sample(["headcount", "desks"] if world.case == "rent apart" else list(KEYS), 2)
    key = world.revised(
        old,
        new,
        first=f"Costs at {house} get shared in proportion to *{old}*, unless I've given a rule for one of them.",
        then=f"The {house} tenants voted to change the general key: it's *{new}* from this quarter on.",
    )
    world.say(f"What we pass on at {house} is the *actual* spend, never the budget.")
    world.say(f"The landlord is paying for the *lift repair* at {house}, so keep that out of the tenants' shares.")
    world.say(f"I want the {house} shares as *live formulas* in the Share column, with no helper cells anywhere.")
    world.aside(f"Over at {other} they just split everything equally, and the roof is billed on top.")
    chosen, fee = draw.integer(0, 4), draw.integer(200, 500, 50)
    special = {
        "rent apart": f"Rent at {house} always goes by *floor area*, whatever key the other costs use.",
        "exempt tenant": f"*{tenants[chosen]}* gets a share of 0 at {house} this quarter. The others carry it all.",
        "flat fee first": f"Each {house} tenant pays a flat *{money(fee)}* toward the costs; only the rest is shared.",
        "direct charge": f"Security at {house} is there for *{tenants[chosen]}* alone, so it all goes in their share.",
    }
    if world.case in special:
        world.say(special[world.case])

    column, weights = KEYS[key], [size[list(KEYS).index(key)] for size in sizes]
    pool, pool_text, base_text = sum(costs.values()), "SUM(Costs!C2:C5)", f"SUM({column}4:{column}8)"
    extras: list[tuple[float, str]] = [(0, "")] * 5
    if world.case == "rent apart":
        pool, pool_text, area = pool - costs["Rent"], "SUM(Costs!C3:C5)", sum(size[0] for size in sizes)
        extras = [(costs["Rent"] * size[0] / area, f"+Costs!C2*B{at}/SUM(B4:B8)") for at, size in enumerate(sizes, 4)]
    elif world.case == "exempt tenant":
        weights[chosen], base_text = 0, f"({base_text}-{column}{chosen + 4})"
    elif world.case == "flat fee first":
        pool, pool_text, extras = pool - 5 * fee, f"({pool_text}-5*{fee})", [(fee, f"+{fee}")] * 5
    elif world.case == "direct charge":
        pool, pool_text = pool - costs["Security"], "SUM(Costs!C2:C4)"
        extras[chosen] = (costs["Security"], "+Costs!C5")
    cells = [grid.cell(at, "Share") for at in range(5)]
    shares = {cell: cents(pool * weights[at] / sum(weights) + extras[at][0]) for at, cell in enumerate(cells)}
    formulas = {
        cell: f"=ROUND({pool_text}*{column}{at + 4}/{base_text}{extras[at][1]},2)"
        for at, cell in enumerate(cells)
        if weights[at]
    }
    return Job(
        request=f"[Please split|Go ahead and split] the {house} costs between the tenants, to the cent.",
        topic=f"the {house} costs",
        checks=[Cells("each tenant's share is a live formula", BOOK, "Tenants", shares, formulas)],
    )
