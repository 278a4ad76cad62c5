from pytest_odyssey.office.authoring import Content, Job, World, Written, cents, dollars, money, scenario

BOOK, STATEMENT = "data/book_sales.xlsx", "data/royalty_statement.pdf"
SHAPES = ("The {} Years", "A Winter in {}", "Letters from {}", "Leaving {}")


@scenario(apps=("excel", "pdf"), cases=("pen name", "escalator", "ebooks", "advance", "co-author", "reserve"))
def royalty_statement(world: World) -> Job:
    """An author's royalties for a quarter, under the clause that is special to their contract."""
    draw = world.draw
    author, pen_name = world.people(2)
    namesake = world.namesake(author)
    titles = [shape.format(city) for shape, city in zip(draw.shuffled(SHAPES), world.cities(4), strict=True)]
    prices = {title: {"Print": draw.integer(15, 30, 5), "Ebook": draw.choice([5, 10])} for title in titles}
    writers = dict(zip(titles, (author, author, pen_name, namesake), strict=True))
    rows = [[title, writers[title], *prices[title].values()] for title in draw.shuffled(titles)]
    world.table(BOOK, "Titles", ["Title", "Name on cover", "Print price", "Ebook price"], rows)
    sales = [
        (quarter, title, form, draw.integer(300, 1400), draw.integer(5, 90) if form == "Print" else 0)
        for quarter in ("2024 Q3", "2024 Q4")
        for title in titles
        for form in ("Print", "Ebook")
    ]
    world.table(BOOK, "Sales", ["Quarter", "Title", "Format", "Shipped", "Returned"], sales, title="Copies by quarter")

    quarter = draw.choice(["2024 Q3", "2024 Q4"])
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
    advance, step = draw.integer(800, 1600, 100), draw.choice([400, 500, 600])
    clauses = {
        "pen name": f"{author} also writes as *{pen_name}*, and those books earn on the same terms.",
        "escalator": f"Past the first *{step}* net print copies of a title in a quarter, further print copies earn "
        f"{author} *18%*.",
        "ebooks": f"Whatever the basic rate is, ebooks earn {author} *25%* of their price.",
        "advance": f"*{money(advance)}* of the advance to {author} is still unearned. It comes off the sum payable.",
        "co-author": f"{titles[1]} had a ghostwriter, so the royalty to show for {author} is *60%* of the usual.",
        "reserve": f"A *20%* reserve comes off the sum payable to {author}. The title lines stay in full.",
    }
    world.say(clauses[world.case])
    world.aside(f"{namesake} is asking for 16% on the next book, and a statement every month.")

    own = titles[: 3 if world.case == "pen name" else 2]
    earned = dict.fromkeys(own, 0.0)
    for when, title, form, shipped, returned in sales:
        if when == quarter and title in own:
            net = shipped - returned
            above = max(0, net - step) if world.case == "escalator" and form == "Print" else 0
            percent = 25 if world.case == "ebooks" and form == "Ebook" else rate
            share = 0.6 if world.case == "co-author" and title == titles[1] else 1
            earned[title] += ((net - above) * percent + above * 18) * prices[title][form] * share / 100
    sold = [row[3] - row[4] for row in sales if row[0] == quarter and row[1] in own and row[2] == "Print"]
    world.require(max(sold) > step)
    lines = [(title, cents(amount)) for title, amount in earned.items()]
    total = cents(sum(amount for _, amount in lines))
    payable = cents({"advance": total - advance, "reserve": total * 0.8}.get(world.case, total))
    world.require(payable > 100)
    content = Content(
        {"Author": author, "Payable": dollars(payable)},
        rows=[(title, dollars(amount)) for title, amount in lines],
        columns=("Title", "Royalty"),
        omits=titles[len(own) :],
        extras=[pen_name] if world.case == "pen name" else [],
        words="royalty statement quarter quarterly third fourth book earned "
        + ("july september" if "Q3" in quarter else "october december"),
    )
    return Job(
        request=f"[Please prepare|Could you make] the royalty statement for {author}.",
        topic=f"the {author.last} royalties",
        checks=[Written("the statement is right", STATEMENT, content)],
    )
