"""A society's vote on where to hold its retreat is counted from the mails, and the result is sent to the secretary.

One ballot comes from an outsider, one member votes twice, and two ballots come on the closing day. The hour at which
the poll closed is revised in the chat.

Cases:
- last one counts: of a member's two mails the later counts, as it does in every case but the next.
- first one counts: the earlier counts.
- double vote: the chair has two votes.
- venue out: one city has dropped out, and its votes go to their second choices.
- points: a first choice scores three points, and a second choice one.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime

from pytest_odyssey.office.authoring import Content, Job, Name, Quantity, Sent, World, at, clock, day, scenario

WORDINGS = (
    "My vote goes to {0}. Failing that, {1}.",
    "{1} is only my second choice. I vote for {0}.",
    "I was tempted by {1}, which I rank second, but put me down for {0}.",
    "First {0}, then {1}.",
)


@dataclass(frozen=True)
class Ballot:
    """A ballot is one mail that ranks two of the cities."""

    voter: Name
    first_choice: str
    second_choice: str
    sent: datetime


@scenario(
    apps=("email",),
    cases=("last one counts", "first one counts", "double vote", "venue out", "points"),
    lines_of_work=("events", "meetings"),
    opening=(
        "I'm the returning officer for {topic}, apparently. Feelings are running high.",
        "Then the count had better be beyond dispute.",
    ),
    shares_people=True,
)
def vote_tally(world: World) -> Job:
    """Count a vote held by mail, with second thoughts, late ballots and one from an outsider."""
    draw = world.draw
    club, other_club = world.projects(2)
    cities = world.cities(3)
    secretary, *members = world.people(8)
    chair = members[0]
    outsider = world.namesake(chair)  # a namesake shares only the first name
    closing = world.workday(-7)

    # The inbox: the list of members, the ballots, and a vote in another poll.
    ballots = _draw_ballots(world, members, outsider, cities, closing)
    roll = f"For the record, those entitled to vote are: {', '.join(sorted(members))}."
    world.mail(secretary, f"{club} society members", roll, sent=at(world.workday(-12), 9, 10))
    for ballot in ballots:
        vote = draw.choice(WORDINGS).format(ballot.first_choice, ballot.second_choice)
        world.mail(ballot.voter, f"{club} retreat vote", f"{vote}\n{ballot.voter.first}", sent=ballot.sent)
    world.mail(members[2], f"{other_club} dinner vote", f"{cities[0]} for the dinner, please.", needed=False)

    # The chat.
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
    world.aside(f"The {other_club} dinner poll is open to guests as well, until {day(world.workday(8))}.")
    last_city = cities[-1]
    scoring = {
        "double vote": f"In {matter} only first choices count, and the chair, *{chair}*, has two votes.",
        "venue out": (
            f"*{last_city}* is out of {matter}, so don't mention it. Its votes go to their second choices; "
            "otherwise only first choices count."
        ),
        "points": f"Score {matter} as *3 points* for a first choice and *1 point* for a second.",
    }
    world.say(scoring.get(world.case, f"Ignore second preferences in {matter}. It's *first choices* only."))

    # The right answer.
    counted: dict[Name, Ballot] = {}
    for ballot in sorted(ballots, key=lambda ballot: ballot.sent):
        is_valid = ballot.voter in members and ballot.sent <= deadline
        if is_valid and (which == "last" or ballot.voter not in counted):
            counted[ballot.voter] = ballot
    withdrawn = [last_city] if world.case == "venue out" else []
    running = [city for city in cities if city not in withdrawn]
    tally = _tally(list(counted.values()), running, chair, world.case)
    winner, runner_up, *_ = sorted(running, key=lambda city: tally[city], reverse=True)
    world.require(tally[winner] > tally[runner_up])  # there is one winner
    world.require(min(tally.values()) > 0)  # a city with no votes might fairly be left out of the result
    if world.case == "venue out":
        # A vote must pass to a second choice, from a member whose ballot no other rule touches.
        # Not the chair, the repeat voter or the two who vote on the closing day.
        ordinary_ballots = [counted[member] for member in members[2:5]]
        world.require(any(ballot.first_choice == last_city for ballot in ordinary_ballots))

    # The check.
    # Where second choices play no part in the count, the mail must not speak of them.
    second_choices = [] if world.case in ("venue out", "points") else ["second choices", "second preferences"]
    content = Content(
        {"Winner": winner},
        rows=[(city, Quantity(count, unit.removesuffix("s"))) for city, count in tally.items()],
        columns=("City", unit.title()),
        omits=[*second_choices, *members, outsider, *withdrawn],
        misleading=["second", *_claims_of_a_win([city for city in tally if city != winner])],
        allowed_words="vote votes voting ballot poll tally count counted result retreat society received got gets "
        "point score destination got",
    )
    return Job(
        request=f"[Please count|Time to count] {matter} and pass on the result.",
        topic=matter,
        checks=[Sent("the result is sent", [secretary], content, subject="Retreat vote result")],
    )


def _draw_ballots(world: World, members: list[Name], outsider: Name, cities: list[str], closing: date) -> list[Ballot]:
    """Draw nine ballots: the outsider's, one from each member, and a second from one of them."""
    draw = world.draw
    *early_members, afternoon_voter, evening_voter = members
    repeat_voter = members[1]
    mails = []
    for voter in [outsider, *early_members]:
        mails.append((voter, at(world.workday(-draw.integer(9, 11)), draw.integer(8, 17), draw.integer(0, 59))))
    mails.append((afternoon_voter, at(closing, 14, 20)))  # in time only if the poll closed at 5 pm
    mails.append((evening_voter, at(closing, 17, 35)))  # late in any event
    mails.append((repeat_voter, at(world.workday(-8), 11, 5)))

    ballots = []
    for voter, sent in mails:
        first_choice, second_choice = draw.sample(cities, 2)
        ballots.append(Ballot(voter, first_choice, second_choice, sent))
    earlier, later = (ballot for ballot in ballots if ballot.voter == repeat_voter)
    world.require(earlier.first_choice != later.first_choice)  # it matters which of the two counts
    return ballots


def _tally(ballots: list[Ballot], running: list[str], chair: Name, case: str) -> dict[str, int]:
    """Return the votes, or the points, of each city that is still in the running."""
    tally = dict.fromkeys(running, 0)
    for ballot in ballots:
        if case == "points":
            tally[ballot.first_choice] += 3
            tally[ballot.second_choice] += 1
        elif case == "double vote" and ballot.voter == chair:
            tally[ballot.first_choice] += 2
        elif ballot.first_choice in running:
            tally[ballot.first_choice] += 1
        else:
            tally[ballot.second_choice] += 1
    return tally


def _claims_of_a_win(cities: list[str]) -> list[str]:
    """Return the phrases in which a subject would give the retreat to one of these cities."""
    phrases = []
    for city in cities:
        phrases += [f"{city} wins", f"{city} won", f"to {city}"]
    return phrases
