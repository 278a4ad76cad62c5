"""A colleague's question about a copier lease is answered with one figure.

Three offices have a lease, each with an amendment at its end. The user names the wrong office, and later corrects it.

Cases, by what is asked:
- yearly cost: a year's rent and service charge together.
- notice: the last day on which to give notice.
- extra pages: the cost of a month's pages beyond those included.
- leaving early: the penalty for leaving some months before the end.

In what the user says, *stars* mark the values that the agent needs. `world.revised` has the user say one thing and
later another, and returns the value in force. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Answered,
    Block,
    Content,
    Heading,
    Item,
    Job,
    World,
    day,
    dollars,
    money,
    scenario,
)


@dataclass(frozen=True)
class CopierLease:
    """These are the terms of one office's copier lease, as amended. Rent and service are in dollars."""

    monthly_rent: int
    included_pages: int
    notice_days: int
    ends: date
    cents_per_extra_page: int
    yearly_service: int


@scenario(
    apps=("pdf",),
    cases=("yearly cost", "notice", "extra pages", "leaving early"),
    tasks=7,
    lines_of_work=("buying", "money", "premises"),
    opening=(
        "I still haven't answered {topic}, and I'm running out of corridors to hide in.",
        "Let's get you an answer, then.",
    ),
)
def lease_question(world: World) -> Job:
    """Work one figure out from the right copier lease, as it was amended."""
    draw = world.draw
    asker = world.person()

    # The leases.
    cities = world.cities(3)
    mistaken_city, meant_city, other_city = cities
    leases = {city: _add_lease(world, city, needed=city == meant_city) for city in cities}

    # The chat.
    used = draw.integer(6500, 9000, step=100)
    months = draw.integer(2, 3)
    question = {
        "yearly cost": "what a year costs in rent and service together",
        "notice": "the last date on which we can give notice",
        "extra pages": f"what the extra pages cost in a month when we print {used:,}",
        "leaving early": f"what we pay to leave with {months} months to go",
    }[world.case]

    world.say(f"{asker.first} has been on at me about a copier lease, wanting to know *{question}*.")
    city = world.revised(
        mistaken_city,
        meant_city,
        first=f"The copier that {asker.first} means is the one in *{mistaken_city}*.",
        then=f"It turns out {asker.first} was talking about the *{meant_city}* copier all along.",
    )
    world.say(
        f"I'll pass the copier answer on to {asker.first} myself, so just tell me, as the one line *Answer: VALUE*."
    )
    world.aside(f"The {other_city} copier jams so often that they've given it a name.")

    # The right answer.
    lease = leases[city]
    answers: dict[str, Item] = {
        "yearly cost": dollars(12 * lease.monthly_rent + lease.yearly_service, "year"),
        "notice": lease.ends - timedelta(days=lease.notice_days),
        "extra pages": dollars((used - lease.included_pages) * lease.cents_per_extra_page / 100, "month"),
        "leaving early": dollars(lease.monthly_rent * months / 2),
    }
    value = answers[world.case]

    return Job(
        request=f"What's the answer for {asker.first} about the copier?",
        topic=f"{asker.first}'s copier question",
        checks=[
            Answered(
                "the question is answered", Content({"Answer": value}, allowed_words=f"copier lease office {question}")
            )
        ],
        atomic=f"From the {city} copier lease in data/leases, tell me {question}, as the one line 'Answer: VALUE'.",
    )


def _add_lease(world: World, city: str, *, needed: bool) -> CopierLease:
    """Add a lease whose first clauses have out-of-date figures, and return the terms that are in force."""
    draw = world.draw
    lease = CopierLease(
        monthly_rent=draw.integer(140, 390, step=5),
        included_pages=draw.integer(2000, 6000, step=500),
        notice_days=draw.choice([30, 45, 60, 90]),
        ends=world.workday(draw.integer(80, 110)),
        cents_per_extra_page=draw.integer(2, 6),
        yearly_service=draw.integer(90, 240, step=10),
    )
    blocks: list[Block] = [
        Heading(f"Copier lease: {city} office"),
        f"The rent is {money(lease.monthly_rent - 20)} a month, "
        f"and the service charge {money(lease.yearly_service)} a year.",
        f"Each month includes {lease.included_pages - 500:,} pages. "
        f"Every further page costs {lease.cents_per_extra_page} cents.",
        f"The lease ends on {day(lease.ends)} {lease.ends.year}. "
        "Notice must be given at least 21 days before that date.",
        "To leave early, the lessee pays half of the rent for each month that remains.",
        f"Amendment, now in force: the rent is {money(lease.monthly_rent)} a month, "
        f"each month includes {lease.included_pages:,} pages, and the notice period is {lease.notice_days} days.",
    ]
    world.document(f"data/leases/copier_{city.lower()}.pdf", blocks, needed=needed)
    return lease
