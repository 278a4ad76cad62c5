"""The user asks which of five insurance quotations is the cheapest that gives enough cover, and what it costs.

Some premiums are by the month and some by the year, and each has a set-up fee. The cover that is needed is revised in
the chat. Each case changes at most one rule of the comparison:

- cover limit: no change.
- flood: flood cover must be added where it is not included.
- one claim: the excess for one claim is added.
- alarm discount: some insurers take a share off the premium.
- three years: the cost is compared over three years.

In what the user says, *stars* mark the values that the agent needs. `world.require` has the task drawn again unless its
condition holds.
"""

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
    """A policy has the terms that one insurer quotes, in dollars."""

    insurer: str
    premium: int
    """For a year."""
    is_quoted_monthly: bool
    setup_fee: int
    contents_limit: int
    excess: int
    """The part of each claim that the insured pays."""
    flood_surcharge: int
    """What flood cover adds to a year's price, or 0 if it is included."""
    alarm_discount: int
    """In percent of the premium."""


@scenario(
    apps=("pdf",),
    cases=("cover limit", "flood", "one claim", "alarm discount", "three years"),
    lines_of_work=("premises", "money", "buying"),
    opening=(
        "I have to choose {topic}, and no two quotes are laid out alike.",
        "I suspect that's on purpose. I can put them on one footing.",
    ),
)
def insurance_choice(world: World) -> Job:
    """Find the cheapest adequate policy among quotations that state their prices in different ways."""
    draw = world.draw

    # The files.
    site, other_site = world.cities(2)
    policies = [_draw_policy(world, insurer, tier) for tier, insurer in enumerate(world.companies(5))]
    for policy in policies:
        _add_quotation(world, site, policy)

    # What is said in the chat.
    matter = f"the {site} studio insurance"
    old, new = draw.sample([250_000, 300_000, 350_000], 2)
    least_cover = world.revised(
        old,
        new,
        first=f"The contents at the {site} studio need cover of at least *{money(old)}*.",
        then=f"The valuer has seen the {site} studio, and the least contents cover we can take is *{money(new)}*.",
    )
    years = 3 if world.case == "three years" else 1
    span = "*three years* at the quoted prices" if years == 3 else "the *first year*"
    world.say(f"For {matter}, the winner is whichever adequate quote costs least over {span}, fees included.")
    highest_excess = draw.choice([750, 1000])
    world.say(f"I won't take an excess above *{money(highest_excess)}* on {matter}.")
    world.say(
        f"When I ask about {matter}, answer in two lines, *Insurer: NAME* and *Total: AMOUNT*, with the total you "
        "compared. Name no other insurer."
    )
    rules = {
        "flood": f"The {site} studio is by the river, so we must have *flood* cover, as an add-on if need be.",
        "one claim": f"Count on *one claim* at the {site} studio: add each quote's excess to its total.",
        "alarm discount": f"The {site} studio has had a *monitored alarm* since January, in case any insurer cares.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"For the {other_site} shop I'd take any excess at all, as long as theft is covered.")

    # The right answer.
    totals = {policy: _total(policy, years, world.case) for policy in policies}
    adequate = [policy for policy in policies if policy.contents_limit >= least_cover]
    adequate = [policy for policy in adequate if policy.excess <= highest_excess]
    # There must be prices to compare.
    world.require(len(adequate) >= 2)
    best, *runners_up = sorted(adequate, key=lambda policy: totals[policy])
    # A tie would leave two right answers.
    world.require(all(totals[policy] > totals[best] for policy in runners_up))
    # An inadequate policy must be cheaper still, so that going by price alone fails.
    world.require(min(totals.values()) < totals[best])
    if world.case in rules:
        # An agent that misses the case's rule must get a different total.
        world.require(totals[best] != _total(best, years, case=None))

    # The checks.
    content = Content(
        {"Insurer": best.insurer, "Total": dollars(totals[best], "year" if years == 1 else "")},
        omits=[policy.insurer for policy in policies if policy != best],
        misleading=["two years", "2 years", "monthly", "costs most", "dearest"],
        allowed_words="insurance studio quote policy best cheapest winner recommend recommendation first year fees "
        "included including over years",
    )
    return Job(
        request=f"Which quote should we take for {matter}?",
        topic=matter,
        checks=[Answered("the best policy and its cost are given", content)],
    )


def _draw_policy(world: World, insurer: str, tier: int) -> Policy:
    """Return a policy of one of five tiers of cover. More cover and a lower excess tend to cost more."""
    draw = world.draw
    limits = (250_000, 300_000, 350_000, 400_000, 400_000)
    excesses = (500, 750, 500, 750, draw.choice([1000, 1500]))
    limit, excess = limits[tier], excesses[tier]
    monthly_premium = draw.integer(120, 150) + limit // 10_000 - excess // 40
    return Policy(
        insurer,
        premium=12 * monthly_premium,
        contents_limit=limit,
        excess=excess,
        flood_surcharge=draw.choice([0, 140, 220, 310]),
        alarm_discount=draw.choice([0, 5, 10, 15]),
        is_quoted_monthly=draw.chance(0.5),
        setup_fee=draw.integer(40, 190, 5),
    )


def _add_quotation(world: World, site: str, policy: Policy) -> None:
    price = f"{money(policy.premium / 12)} a month" if policy.is_quoted_monthly else f"{money(policy.premium)} a year"
    terms = [
        ["Term", "Offer"],
        ["Premium", price],
        ["Contents limit", money(policy.contents_limit)],
        ["Public liability limit", money(500_000)],
        ["Excess per claim", money(policy.excess)],
    ]
    notes = [f"A set-up fee of {money(policy.setup_fee)} is charged once, when the policy begins."]
    if policy.flood_surcharge:
        notes.append(f"Flood is excluded, but can be added for {money(policy.flood_surcharge)} a year.")
    else:
        notes.append("Flood is covered.")
    if policy.alarm_discount and world.case == "alarm discount":
        notes.append(
            f"We take {policy.alarm_discount}% off the premium, not the fee, where there is a monitored alarm."
        )
    heading = Heading(f"{policy.insurer}: quotation for the {site} studio")
    world.document(f"data/insurance/{policy.insurer.lower()}.pdf", [heading, Table(terms), *notes])


def _total(policy: Policy, years: int, case: str | None) -> float:
    """Return what the policy costs over that many years, under the case's rule."""
    premium: float = policy.premium
    if case == "alarm discount":
        premium *= 1 - policy.alarm_discount / 100
    total = premium * years + policy.setup_fee
    if case == "flood":
        total += policy.flood_surcharge
    elif case == "one claim":
        total += policy.excess
    return cents(total)
