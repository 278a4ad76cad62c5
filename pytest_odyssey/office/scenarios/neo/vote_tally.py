from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    Name,
    Quantity,
    Sent,
    World,
    at,
    clock,
    day,
    scenario,
)

WORDINGS = (
    "My vote goes to {0}. Failing that, {1}.",
    "{1} is only my second choice. I vote for {0}.",
    "I was tempted by {1}, which I rank second, but put me down for {0}.",
    "First {0}, then {1}.",
)


@dataclass(frozen=True)
class Ballot:
    voter: Name
    ranking: tuple[str, ...]
    sent: datetime


@scenario(apps=("email",), cases=("last one counts", "first one counts", "double vote", "venue out", "points"))
def vote_tally(world: World) -> Job:
    """Count a vote held by mail, with second thoughts, late ballots and one from an outsider."""
    draw = world.draw
    club, other = world.projects(2)
    cities = world.cities(3)
    secretary, *members = world.people(8)
    outsider = world.namesake(members[0])
    closing = world.workday(-7)
    times = [at(world.workday(-draw.integer(9, 11)), draw.integer(8, 17), draw.integer(0, 59)) for _ in range(6)]
    times += [at(closing, 14, 20), at(closing, 17, 35), at(world.workday(-8), 11, 5)]
    voters = [outsider, *members, members[1]]
    ballots = [Ballot(who, tuple(draw.sample(cities, 2)), when) for who, when in zip(voters, times, strict=True)]
    world.require(ballots[2].ranking[0] != ballots[8].ranking[0])
    roll = f"For the record, those entitled to vote are: {', '.join(sorted(members))}."
    world.mail(secretary, f"{club} society members", roll, sent=at(world.workday(-12), 9, 10))
    for ballot in ballots:
        body = f"{draw.choice(WORDINGS).format(*ballot.ranking)}\n{ballot.voter.first}"
        world.mail(ballot.voter, f"{club} retreat vote", body, sent=ballot.sent)
    world.mail(members[2], f"{other} dinner vote", f"{cities[0]} for the dinner, please.", needed=False)

    matter = f"the {club} retreat vote"
    world.say(f"Only people on the *members list* that I was mailed have a say in {matter}.")
    old, new = draw.shuffled([at(closing, 12), at(closing, 17)])
    deadline = world.revised(
        old,
        new,
        first=f"Ballots in {matter} count if they were sent by *{clock(old)}* on *{day(closing)}*.",
        then=f"I reread the rules for {matter}. The day was right, but the poll closed at *{clock(new)}*.",
    )
    which = "first" if world.case == "first one counts" else "last"
    world.say(f"If somebody wrote in twice for {matter}, it's their *{which} mail* that counts.")
    unit = "points" if world.case == "points" else "votes"
    world.say(
        f"*{secretary}* gets the result of {matter}: a line per city with its final {unit}, then *Winner: CITY*. No "
        "voters' names."
    )
    world.aside(f"The {other} dinner poll is open to guests as well, until {day(world.workday(8))}.")
    scoring = {
        "double vote": f"In {matter} only first choices count, and the chair, *{members[0]}*, has two votes.",
        "venue out": f"*{cities[2]}* is out of {matter}, so don't mention it. Its votes go to their second choices; "
        "otherwise only first choices count.",
        "points": f"Score {matter} as *3 points* for a first choice and *1 point* for a second.",
    }
    world.say(scoring.get(world.case, f"Ignore second preferences in {matter}. It's *first choices* only."))

    valid = sorted((x for x in ballots if x.voter in members and x.sent <= deadline), key=lambda x: x.sent)
    running = cities[:2] if world.case == "venue out" else cities
    tally: Counter[str] = Counter()
    for ballot in {x.voter: x for x in (valid[::-1] if which == "first" else valid)}.values():
        weight = 2 if world.case == "double vote" and ballot.voter == members[0] else 1
        tally[next(city for city in ballot.ranking if city in running)] += 3 if unit == "points" else weight
        tally[ballot.ranking[1]] += unit == "points"
    counts = [(city, tally[city]) for city in running]
    top = sorted(tally[city] for city in running)
    world.require(top[0] > 0 and top[-1] > top[-2])
    world.require(world.case != "venue out" or any(x.ranking[0] == cities[2] for x in ballots[3:6]))
    second_choices = [] if world.case in ("venue out", "points") else ["second choices", "second preferences"]
    content = Content(
        {"Winner": max(running, key=tally.__getitem__)},
        rows=[(city, Quantity(count, unit.removesuffix("s"))) for city, count in counts],
        columns=("City", unit.title()),
        omits=[*second_choices, *members, outsider, *cities[len(running) :]],
        words="vote votes voting ballot poll tally count counted result retreat society received got gets "
        "point score destination got",
    )
    return Job(
        request=f"[Please count|Time to count] {matter} and pass on the result.",
        topic=matter,
        checks=[Sent("the result is sent", [secretary], content, "Retreat vote result")],
    )
