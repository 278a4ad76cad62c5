from dataclasses import dataclass

from pytest_odyssey.office.authoring import (
    Answered,
    Content,
    Heading,
    Job,
    Table,
    World,
    cents,
    dollars,
    money,
    scenario,
)


@dataclass(frozen=True)
class Policy:
    insurer: str
    premium: int
    monthly: bool
    fee: int
    limit: int
    excess: int
    flood: int
    """What flood cover adds to a year's price."""
    discount: int


@scenario(apps=("pdf",), cases=("cover limit", "flood", "one claim", "alarm discount", "three years"))
def insurance_choice(world: World) -> Job:
    """Find the cheapest adequate policy among quotations that state their prices in different ways."""
    draw = world.draw
    site, other = world.cities(2)
    policies = [_policy(world, insurer, number) for number, insurer in enumerate(world.companies(5))]
    for policy in policies:
        _quotation(world, site, policy)

    matter = f"the {site} studio insurance"
    old, new = draw.sample([250_000, 300_000, 350_000], 2)
    wanted = world.revised(
        old,
        new,
        first=f"The contents at the {site} studio need cover of at least *{money(old)}*.",
        then=f"The valuer has seen the {site} studio, and the least contents cover we can take is *{money(new)}*.",
    )
    years = 3 if world.case == "three years" else 1
    span = "*three years* at the quoted prices" if years == 3 else "the *first year*"
    world.say(f"For {matter}, the winner is whichever adequate quote costs least over {span}, fees included.")
    most = draw.choice([750, 1000])
    world.say(f"I won't take an excess above *{money(most)}* on {matter}.")
    world.say(
        f"When I ask about {matter}, answer in two lines, *Insurer: NAME* and *Total: AMOUNT*, with the total you "
        "compared. Name no other insurer."
    )
    extra = {
        "flood": f"The {site} studio is by the river, so we must have *flood* cover, as an add-on if need be.",
        "one claim": f"Count on *one claim* at the {site} studio: add each quote's excess to its total.",
        "alarm discount": f"The {site} studio has had a *monitored alarm* since January, in case any insurer cares.",
    }
    if world.case in extra:
        world.say(extra[world.case])
    world.aside(f"For the {other} shop I'd take any excess at all, as long as theft is covered.")

    def total(policy: Policy, case: str) -> float:
        yearly = policy.premium * (1 - policy.discount / 100 if case == "alarm discount" else 1)
        return cents(yearly * years + policy.fee + {"flood": policy.flood, "one claim": policy.excess}.get(case, 0))

    adequate = [x for x in policies if x.limit >= wanted and x.excess <= most]
    world.require(len(adequate) >= 2)
    best, *rest = sorted(adequate or policies, key=lambda x: total(x, world.case))
    cost = total(best, world.case)
    world.require(all(total(x, world.case) > cost for x in rest))
    world.require(any(total(x, world.case) < cost for x in policies))
    world.require(world.case not in extra or cost != total(best, ""))
    rivals = [x.insurer for x in policies if x != best]
    content = Content(
        {"Insurer": best.insurer, "Total": dollars(cost, "year" if years == 1 else "")},
        omits=rivals,
        words="insurance studio quote policy best cheapest winner recommend recommendation first year fees "
        "included including over years",
    )
    return Job(
        request=f"Which quote should we take for {matter}?",
        topic=matter,
        checks=[Answered("the best policy and its cost are given", content)],
    )


def _policy(world: World, insurer: str, number: int) -> Policy:
    draw = world.draw
    limit, excess = [(250, 500), (300, 750), (350, 500), (400, 750), (400, draw.choice([1000, 1500]))][number]
    premium = 12 * (draw.integer(120, 150) + limit // 10 - excess // 40)
    flood, discount = draw.choice([0, 140, 220, 310]), draw.choice([0, 5, 10, 15])
    return Policy(insurer, premium, draw.chance(0.5), draw.integer(40, 190, 5), limit * 1000, excess, flood, discount)


def _quotation(world: World, site: str, policy: Policy) -> None:
    price = f"{money(policy.premium / 12)} a month" if policy.monthly else f"{money(policy.premium)} a year"
    terms = [["Term", "Offer"], ["Premium", price], ["Contents limit", money(policy.limit)]]
    terms += [["Public liability limit", money(500_000)], ["Excess per claim", money(policy.excess)]]
    notes = [f"A set-up fee of {money(policy.fee)} is charged once, when the policy begins."]
    notes += [
        f"Flood is excluded, but can be added for {money(policy.flood)} a year."
        if policy.flood
        else "Flood is covered."
    ]
    if policy.discount and world.case == "alarm discount":
        notes += [f"We take {policy.discount}% off the premium, not the fee, where there is a monitored alarm."]
    heading = Heading(f"{policy.insurer}: quotation for the {site} studio")
    world.document(f"data/insurance/{policy.insurer.lower()}.pdf", [heading, Table(terms), *notes])
