from pytest_odyssey.office.authoring import Content, Job, Several, World, Written, dollars, money, scenario

GIFTS = "data/donations.xlsx"


@scenario(apps=("excel", "word"), cases=("total", "top donor", "repeat donors", "with matching"), tasks=8)
def donation_summary(world: World) -> Job:
    """Write down one finding about an appeal."""
    draw = world.draw
    appeal, other = world.projects(2)
    donors = world.people(6)
    gifts = [
        (
            draw.choice(donors),
            appeal if index % 4 else other,
            draw.integer(20, 480, 5),
            "Pledged" if index % 5 == 1 else "Received",
        )
        for index in range(18)
    ]
    world.table(GIFTS, "Gifts", ["Donor", "Appeal", "Amount", "Status"], draw.shuffled(gifts), title="All gifts")
    cap = draw.integer(150, 250, 50)
    finding, form = {
        "total": ("the total given", "Total: AMOUNT"),
        "top donor": ("who gave the most in all, and how much", "Top donor: NAME, Given: AMOUNT"),
        "repeat donors": ("the name of everyone who gave more than once", "Repeat donors: NAMES"),
        "with matching": (
            f"the total once our sponsor has matched each gift, up to {money(cap)} a gift",
            "Total: AMOUNT",
        ),
    }[world.case]
    path = f"data/{draw.choice(['trustees_note', 'appeal_result', 'for_the_board'])}.docx"
    world.say(f"All that the trustees want to know about the {appeal} appeal is *{finding}*.")
    world.say(f"Write the {appeal} appeal's note as *{path}*, in the form *{form}*. Name no donor it doesn't call for.")
    with_pledges = world.revised(
        True,
        False,
        first=f"For the {appeal} appeal, *pledges count* just like money that has come in.",
        then=f"The treasurer overruled me on the {appeal} appeal: count *only what was received*.",
    )
    world.aside(f"The {other} appeal runs until winter, so it's too soon to report on that.")
    own = [each for each in gifts if each[1] == appeal and (with_pledges or each[3] == "Received")]
    given = {who: [each[2] for each in own if each[0] == who] for who in donors}
    top, second = sorted(donors, key=lambda who: -sum(given[who]))[:2]
    repeat = [who for who in donors if len(given[who]) > 1]
    world.require(sum(given[top]) > sum(given[second]) and 2 <= len(repeat) <= 4)
    total = sum(each[2] + min(each[2], cap) * (world.case == "with matching") for each in own)
    content = Content(
        {"Total": dollars(total)},
        words="appeal trustees note board gifts giving given donation donor raised received result matching"
        " matched sponsor including largest biggest",
    )
    if world.case == "top donor":
        rivals = [who for who in donors if who != top]
        content = Content(
            {"Top donor": top, "Given": dollars(sum(given[top]))},
            omits=rivals,
            words="appeal trustees note board gifts giving given donation donor raised received result matching"
            " matched sponsor including largest biggest",
        )
    if world.case == "repeat donors":
        rivals = [who for who in donors if who not in repeat]
        content = Content(
            {"Repeat donors": Several(repeat)},
            omits=rivals,
            words="appeal trustees note board gifts giving given donation donor raised received result matching"
            " matched sponsor including largest biggest",
        )
    return Job(
        f"[Please write|Write] the trustees' note on the {appeal} appeal.",
        f"the {appeal} appeal",
        [Written("the note is written", path, content)],
        f"From the received gifts to the {appeal} appeal in {GIFTS}, write {path}, giving {finding}, in the form "
        f"'{form}'. "
        "Name no donor that it doesn't call for.",
    )
