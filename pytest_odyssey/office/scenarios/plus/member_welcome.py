from pytest_odyssey.office.authoring import Content, Edited, Heading, Job, Sent, Swap, World, dollars, scenario

MEMBERS, FORM = "data/club_members.xlsx", "data/templates/welcome.docx"


@scenario(apps=("excel", "word", "email"), cases=("full fee", "students", "with locker", "months left"), tasks=8)
def member_welcome(world: World) -> Job:
    """Send a club's newest member a letter with their fee."""
    draw = world.draw
    club, other = world.projects(2)
    people, plans = world.people(6), {"Basic": draw.integer(120, 240, 12), "Full": draw.integer(300, 480, 12)}
    numbers, ages = world.codes("MB", 6), draw.sample(range(6, 60), 6)
    rows = [(who, numbers[x], world.workday(-ages[x]), draw.choice(list(plans)), "yes") for x, who in enumerate(people)]
    newest = min(range(6), key=ages.__getitem__)
    rows = [(*row[:4], "yes" if index == newest or draw.chance(0.4) else "no") for index, row in enumerate(rows)]
    flag = "Locker" if world.case == "with locker" else "Student"
    world.table(MEMBERS, club, ["Name", "Number", "Joined", "Plan", flag], rows)
    world.table(MEMBERS, "Plans", ["Plan", "Yearly fee"], list(plans.items()))
    world.document(FORM, [Heading("Welcome"), "Dear [Name],", "Your number is [Number], and your fee is [Fee]."])
    old, new = draw.sample(range(3, 10), 2)
    phrase = {
        "full fee": "the plan's yearly fee plus a joining charge of ${}0",
        "students": "the plan's yearly fee, less ${}5 for a student",
        "with locker": "the plan's yearly fee, plus ${} a month for twelve months if they have a locker",
        "months left": "just {} months' worth of the plan's yearly fee",
    }[world.case]
    figure = world.revised(
        old,
        new,
        first=f"A new member of the {club} club pays *{phrase.format(old)}*.",
        then=f"The {club} committee changed what new members pay. It's now *{phrase.format(new)}*.",
    )
    path = f"data/welcome_{club.lower()}.docx"
    world.say(f"Only the *most recent joiner* of the {club} club is still waiting for a welcome.")
    world.say(f"A {club} welcome is a filled-in copy of the template, saved as *{path}* and mailed to them attached.")
    world.aside(f"The {other} club is free to join, which explains a lot about its biscuits.")
    who, yearly = people[newest], plans[rows[newest][3]]
    fee = {
        "full fee": yearly + 10 * figure,
        "students": yearly - 10 * figure - 5,
        "with locker": yearly + 12 * figure,
        "months left": yearly // 12 * figure,
    }[world.case]
    swaps = [Swap("[Name]", who), Swap("[Number]", numbers[newest]), Swap("[Fee]", fee)]
    return Job(
        f"[Please send|Send] the welcome that the {club} club still owes.",
        f"the {club} club",
        [
            Edited("the letter is filled in", path, swaps, template=FORM),
            Sent(
                "it is sent",
                [who],
                Content(
                    omits=[f"{plan} plan" for plan in plans if plan != rows[newest][3]],
                    extras=[numbers[newest], dollars(fee), f"{rows[newest][3]} plan"],
                    words="welcome club member membership join joined joining letter number fee aboard",
                ),
                "Welcome",
                attachments=[path],
            ),
        ],
        f"For the most recent joiner in {MEMBERS}, fill in a copy of {FORM} as {path}, and mail it to them. They pay "
        f"{phrase.format(figure)}.",
    )
