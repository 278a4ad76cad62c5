"""An author's royalty statement is made for one quarter, under a clause that is special to their contract.

The sales sheet also has another quarter, a book under the author's pen name, and one by a writer with the same first
name. The basic rate is revised in the chat.

Cases:
- pen name: the book under the author's pen name earns too.
- escalator: print copies beyond a threshold earn 18%.
- ebooks: ebooks earn 25%.
- advance: what is left of an advance comes off the sum payable.
- co-author: one title earns only 60% of the usual.
- reserve: 20% of the sum payable is held back.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from typing import NamedTuple

from pytest_odyssey.office.authoring import Content, Job, World, Written, cents, dollars, money, scenario

BOOK = "data/book_sales.xlsx"
STATEMENT = "data/royalty_statement.pdf"
TITLE_PATTERNS = ("The {} Years", "A Winter in {}", "Letters from {}", "Leaving {}")
QUARTER_MONTHS = {"2024 Q3": "july september", "2024 Q4": "october december"}
"""The first and last month of each quarter, which a statement may name."""


class BookSales(NamedTuple):
    """A row of the Sales sheet counts the copies of one title in one format and quarter."""

    quarter: str
    title: str
    format: str
    shipped: int
    returned: int

    @property
    def net(self) -> int:
        return self.shipped - self.returned


@scenario(
    apps=("excel", "pdf"),
    cases=("pen name", "escalator", "ebooks", "advance", "co-author", "reserve"),
    lines_of_work=("money", "sales"),
    opening=(
        "I have to do {topic}, and authors read every line.",
        "It's their trade, after all.",
    ),
)
def royalty_statement(world: World) -> Job:
    """An author's royalties for a quarter, under the clause that is special to their contract."""
    draw = world.draw

    # The workbook: four titles, of which the first two bear the author's own name, and their sales.
    author, pen_name = world.people(2)
    namesake = world.namesake(author)
    patterns = draw.shuffled(TITLE_PATTERNS)
    titles = [pattern.format(city) for pattern, city in zip(patterns, world.cities(4), strict=True)]
    prices = {title: {"Print": draw.integer(15, 30, step=5), "Ebook": draw.choice([5, 10])} for title in titles}
    writers = dict(zip(titles, (author, author, pen_name, namesake), strict=True))
    rows = [[title, writers[title], prices[title]["Print"], prices[title]["Ebook"]] for title in draw.shuffled(titles)]
    world.table(BOOK, "Titles", ["Title", "Name on cover", "Print price", "Ebook price"], rows)
    sales = _draw_sales(world, titles)
    world.table(BOOK, "Sales", ["Quarter", "Title", "Format", "Shipped", "Returned"], sales, title="Copies by quarter")

    # The chat.
    quarter = draw.choice(list(QUARTER_MONTHS))
    world.say(f"The statement we owe {author} is the one for *{quarter}*.")
    old, new = draw.sample([8, 10, 12, 14], 2)
    rate = world.revised(
        old,
        new,
        first=f"The basic royalty for {author} is *{old}%* of the cover price.",
        then=f"I found the signed contract for {author}, and the basic royalty is *{new}%* of cover price.",
    )
    world.say(f"{author} earns on print and ebook alike, but *returned* copies come off first.")
    world.say(
        f"The statement for {author} goes in *{STATEMENT}*: *Author: NAME*, a line per title with its whole royalty, "
        "and *Payable: AMOUNT*. No one else's books."
    )
    advance = draw.integer(800, 1600, step=100)
    threshold = draw.choice([400, 500, 600])
    clauses = {
        "pen name": f"{author} also writes as *{pen_name}*, and those books earn on the same terms.",
        "escalator": (
            f"Past the first *{threshold}* net print copies of a title in a quarter, "
            f"further print copies earn {author} *18%*."
        ),
        "ebooks": f"Whatever the basic rate is, ebooks earn {author} *25%* of their price.",
        "advance": f"*{money(advance)}* of the advance to {author} is still unearned. It comes off the sum payable.",
        "co-author": f"{titles[1]} had a ghostwriter, so the royalty to show for {author} is *60%* of the usual.",
        "reserve": f"A *20%* reserve comes off the sum payable to {author}. The title lines stay in full.",
    }
    world.say(clauses[world.case])
    world.aside(f"{namesake} is asking for 16% on the next book, and a statement every month.")

    # The right answer: the royalty on each title, and the sum payable.
    own_names = (author, pen_name) if world.case == "pen name" else (author,)
    own_titles = [title for title in titles if writers[title] in own_names]
    own_sales = [sale for sale in sales if sale.quarter == quarter and sale.title in own_titles]
    # Some title passes the escalator's threshold, so that the clause has an effect.
    world.require(any(sale.format == "Print" and sale.net > threshold for sale in own_sales))
    earned = dict.fromkeys(own_titles, 0.0)
    for sale in own_sales:
        royalty = _royalty(sale, prices[sale.title][sale.format], rate, threshold, world.case)
        if world.case == "co-author" and sale.title == titles[1]:
            royalty *= 0.6
        earned[sale.title] += royalty
    lines = {title: cents(amount) for title, amount in earned.items()}
    payable = cents(sum(lines.values()))
    if world.case == "advance":
        payable = cents(payable - advance)
    elif world.case == "reserve":
        payable = cents(payable * 0.8)
    world.require(payable > 100)  # the advance must leave something to pay

    # The check.
    content = Content(
        {"Author": author, "Payable": dollars(payable)},
        rows=[(title, dollars(amount)) for title, amount in lines.items()],
        columns=("Title", "Royalty"),
        omits=[title for title in titles if title not in own_titles],
        allowed_extras=[pen_name] if world.case == "pen name" else [],
        allowed_words=f"royalty statement quarter quarterly third fourth book earned {QUARTER_MONTHS[quarter]}",
    )
    return Job(
        request=f"[Please prepare|Could you make] the royalty statement for {author}.",
        topic=f"the {author.last} royalties",
        checks=[Written("the statement is right", STATEMENT, content)],
    )


def _draw_sales(world: World, titles: list[str]) -> list[BookSales]:
    draw = world.draw
    sales = []
    for quarter in QUARTER_MONTHS:
        for title in titles:
            sales.append(
                BookSales(quarter, title, "Print", shipped=draw.integer(300, 1400), returned=draw.integer(5, 90))
            )
            sales.append(BookSales(quarter, title, "Ebook", shipped=draw.integer(300, 1400), returned=0))
    return sales


def _royalty(sale: BookSales, price: int, percent: int, threshold: int, case: str) -> float:
    """Return what one row of sales earns, in dollars."""
    if case == "escalator" and sale.format == "Print" and sale.net > threshold:
        return (threshold * percent + (sale.net - threshold) * 18) * price / 100
    if case == "ebooks" and sale.format == "Ebook":
        percent = 25
    return sale.net * percent * price / 100
