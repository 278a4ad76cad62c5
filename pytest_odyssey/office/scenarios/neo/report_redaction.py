from pytest_odyssey.office.authoring import Edited, Heading, Job, Swap, Table, World, day, scenario

REPORT, COPY = "data/incident_report.docx", "data/incident_report_public.docx"


@scenario(apps=("word",), cases=("first mention", "by surname", "consent", "medical detail", "phone numbers"))
def report_redaction(world: World) -> Job:
    """Make an anonymous copy of a report, in which people are also called by their surnames alone."""
    draw = world.draw
    site, other = world.cities(2)
    staff = world.people(4)
    inspector = world.namesake(staff[2])
    phones = [f"555-01{number}" for number in draw.sample(range(10, 99), 3)]
    one, two, three, four = staff
    medical = "The first aider noted a sprained wrist and an older back complaint."
    world.document(
        REPORT,
        [
            Heading(f"Incident at the {site} warehouse"),
            f"On {day(world.workday(-14))} a pallet fell in aisle nine while {one} was driving the forklift.",
            f"The alarm was raised by {two}, and {inspector} came to inspect the racking that afternoon.",
            f"{three} had reported a loose beam a week before. According to {two.last}, nobody acted on it.",
            medical,
            f"The shift was led by {four}, who confirmed that {one.last} held a valid licence.",
            f"Questions go to the switchboard on {phones[0]}, or to the shift leader's mobile, {phones[1]}.",
            f"The driver can be reached at home on {phones[2]}.",
        ],
    )
    consenting = draw.choice(staff[:3])
    rows = [[who, "Employee", "Yes" if who == consenting else draw.choice(["No", "Asked, no reply"])] for who in staff]
    rows = draw.shuffled([*rows, [inspector, "Outside inspector", "Not asked"]])
    header = ["Name", "Status", "Agreed to be named" if world.case == "consent" else "Attended the debrief"]
    world.document("data/incident_people.docx", [Heading(f"People in the {site} report"), Table([header, *rows])])

    matter = f"the {site} incident report"
    world.say(f"The anonymous version of {matter} is a copy, *{COPY}*. Reword nothing in it and add no key.")
    world.say(f"In {matter}, hide our *employees* only, even where just a surname appears. Outsiders keep their names.")
    old, new = draw.sample(["Person", "Witness", "Worker"], 2)
    label = world.revised(
        old,
        new,
        first=f"Hidden names in {matter} turn into *{old} A*, {old} B and so on, one letter per person.",
        then=f"Counsel dislikes my label for {matter}. Make it *{new} A*, {new} B and so on.",
    )
    hidden, swaps, drops = list(staff), [], []
    if world.case in ("by surname", "phone numbers"):
        world.say(f"Give out the letters in {matter} by *surname*, in alphabetical order.")
        hidden.sort(key=lambda who: who.last)
        world.require(hidden != staff)
    else:
        world.say(f"The letters in {matter} follow the order in which people are *first mentioned*.")
    if world.case == "consent":
        world.say(f"Anyone who has *agreed to be named* in {matter} keeps their name and uses up no letter.")
        hidden.remove(consenting)
    if world.case == "medical detail":
        world.say(f"Any paragraph about someone's *health* comes out of the copy of {matter}, leaving no trace.")
        drops.append(medical)
    if world.case == "phone numbers":
        world.say(f"Personal phone numbers in {matter} become the word *withheld*. The company's own number can stay.")
        swaps += [Swap(phone, "withheld") for phone in phones[1:]]
    world.aside(f"In the {other} complaint file we used initials for everybody, outsiders too.")

    by_surname = {one: f"that {one.last} held", two: f"According to {two.last},"}
    for letter, who in zip("ABCD", hidden, strict=False):
        swaps.append(Swap(who, f"{label} {letter}"))
        if who in by_surname:
            swaps.append(Swap(who.last, f"{label} {letter}", by_surname[who]))
    return Job(
        request=f"[Please anonymise|Go ahead and anonymise] {matter}.",
        topic=matter,
        checks=[Edited("the copy hides the right people", COPY, swaps, drops, template=REPORT)],
    )
