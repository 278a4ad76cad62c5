"""Some of the loans in a loan book, which is written in sentences, are put in a new spreadsheet.

The user first wants the borrower in its second column, and later the length of the loan instead.

Cases, by which loans are listed:
- not returned: those that have not come back.
- returned: those that have.
- long loans: those of more than ten days.
- one borrower: those to one person.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import dataclass

from pytest_odyssey.office.authoring import AnyOf, Heading, Job, Name, Rows, World, scenario

KIT = ("projector", "tripod", "laminator", "microphone", "label printer", "step ladder", "headset")
WORDINGS = ("{who} took the {item} for {days} days.", "The {item} went out to {who}, on a loan of {days} days.")


@dataclass(frozen=True)
class KitLoan:
    """A loan is one piece of kit that somebody borrowed."""

    item: str
    borrower: Name
    days: int
    is_back: bool


@scenario(
    apps=("word", "excel"),
    cases=("not returned", "returned", "long loans", "one borrower"),
    tasks=7,
    lines_of_work=("premises", "buying"),
    opening=(
        "I can't sort or count anything in {topic} as it is.",
        "It would be handier as a table.",
    ),
)
def tabulate_loans(world: World) -> Job:
    """Turn a log that is written in sentences into a table."""
    draw = world.draw
    city, other_city = world.cities(2)
    people = world.people(4)

    # The loan book: first every loan, and then the returns in another order.
    loans = [
        KitLoan(item, borrower=draw.choice(people), days=draw.integer(2, 21), is_back=draw.chance(0.5))
        for item in draw.shuffled(KIT)
    ]
    lines = [draw.choice(WORDINGS).format(item=loan.item, who=loan.borrower, days=loan.days) for loan in loans]
    lines += [f"The {loan.item} is back on the shelf." for loan in draw.shuffled(loans) if loan.is_back]
    source = f"data/loan_book_{city.lower()}.docx"
    world.document(source, [Heading(f"Loan book, {city}"), *lines])

    # The chat.
    rule, picked = _pick_loans(world.case, loans, people[0])
    world.require(2 <= len(picked) <= 5)  # several loans are wanted, and several are not
    path = f"data/{draw.choice(['loans', 'kit_list', 'borrowed'])}.xlsx"
    world.say(f"I want the {city} loan book as a spreadsheet, but only the loans *{rule}*.")
    world.say(f"The {city} loan spreadsheet will be a new file, *{path}*.")
    second_column = world.revised(
        "Borrower",
        "Days",
        first=f"Two columns will do for the {city} loans, headed *Item* and *Borrower*.",
        then=f"For the {city} loans, drop the Borrower column. Next to Item I want *Days*, the length of the loan.",
    )
    world.aside(f"{other_city} lends things out on trust and writes nothing down.")

    # The right answer.
    rows = []
    for loan in picked:
        item = AnyOf((loan.item, f"the {loan.item}"))
        rows.append((item, loan.borrower if second_column == "Borrower" else loan.days))
    return Job(
        request=f"[Please make|Make] the spreadsheet of {city} loans.",
        topic=f"the {city} loan book",
        checks=[Rows("the loans are listed", path, sheet=None, header=["Item", second_column], rows=rows)],
        atomic=f"From {source}, write {path} with the columns Item and {second_column}, for the loans {rule}.",
    )


def _pick_loans(case: str, loans: list[KitLoan], borrower: Name) -> tuple[str, list[KitLoan]]:
    """Return the case's rule in words, and the loans that it picks."""
    if case == "not returned":
        return "that haven't come back", [loan for loan in loans if not loan.is_back]
    if case == "returned":
        return "that have come back", [loan for loan in loans if loan.is_back]
    if case == "long loans":
        return "of more than 10 days, back or not", [loan for loan in loans if loan.days > 10]
    return f"to {borrower}, back or not", [loan for loan in loans if loan.borrower == borrower]
