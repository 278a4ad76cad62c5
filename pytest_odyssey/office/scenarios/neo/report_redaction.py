"""An anonymous copy is made of an incident report, in which each employee's name becomes a label with a letter.

Two employees also appear by surname alone, and an outside inspector keeps their name. The label is revised in the chat.

Cases:
- first mention: the letters follow the order in which people first appear.
- by surname: they follow the alphabetical order of surnames.
- consent: as "first mention", but an employee who agreed to be named keeps their name.
- medical detail: as "first mention", and the paragraph about someone's health is deleted.
- phone numbers: as "by surname", and personal phone numbers are withheld.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from pytest_odyssey.office.authoring import Edited, Heading, Job, Swap, Table, World, day, scenario

REPORT = "data/incident_report.docx"
COPY = "data/incident_report_public.docx"


@scenario(
    apps=("word",),
    cases=("first mention", "by surname", "consent", "medical detail", "phone numbers"),
    lines_of_work=("legal", "staff"),
    opening=(
        "People want to read {topic}, but it can't go round with the names in.",
        "No. One missed name would undo the lot.",
    ),
)
def report_redaction(world: World) -> Job:
    """Make an anonymous copy of a report, in which people are also called by their surnames alone."""
    draw = world.draw

    # The people, in the order in which the report mentions them.
    site, other_site = world.cities(2)
    staff = world.people(4)
    driver, witness, reporter, shift_leader = staff
    inspector = world.namesake(reporter)  # a namesake shares only the first name
    switchboard, mobile, home_phone = (f"555-01{number}" for number in draw.sample(range(10, 99), 3))

    # The report.
    medical = "The first aider noted a sprained wrist and an older back complaint."
    world.document(
        REPORT,
        [
            Heading(f"Incident at the {site} warehouse"),
            f"On {day(world.workday(-14))} a pallet fell in aisle nine while {driver} was driving the forklift.",
            f"The alarm was raised by {witness}, and {inspector} came to inspect the racking that afternoon.",
            f"{reporter} had reported a loose beam a week before. According to {witness.last}, nobody acted on it.",
            medical,
            f"The shift was led by {shift_leader}, who confirmed that {driver.last} held a valid licence.",
            f"Questions go to the switchboard on {switchboard}, or to the shift leader's mobile, {mobile}.",
            f"The driver can be reached at home on {home_phone}.",
        ],
    )

    # The list of who is an employee. Outside the "consent" case, the last column gets a heading that does not matter.
    consenting = draw.choice([driver, witness, reporter])
    rows = []
    for who in staff:
        answer = "Yes" if who == consenting else draw.choice(["No", "Asked, no reply"])
        rows.append([who, "Employee", answer])
    rows = draw.shuffled([*rows, [inspector, "Outside inspector", "Not asked"]])
    header = ["Name", "Status", "Agreed to be named" if world.case == "consent" else "Attended the debrief"]
    world.document("data/incident_people.docx", [Heading(f"People in the {site} report"), Table([header, *rows])])

    # The chat.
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

    # The case's rules, each with what it changes. `hidden` is in the order in which people get their letters.
    hidden = list(staff)
    swaps = []
    drops = []
    if world.case in ("by surname", "phone numbers"):
        world.say(f"Give out the letters in {matter} by *surname*, in alphabetical order.")
        hidden.sort(key=lambda who: who.last)
        world.require(hidden != staff)  # or the order of first mention would pass too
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
        swaps += [Swap(mobile, "withheld"), Swap(home_phone, "withheld")]
    world.aside(f"In the {other_site} complaint file we used initials for everybody, outsiders too.")

    # The right answer. A surname that stands alone is found by the words around it.
    surname_phrases = {driver: f"that {driver.last} held", witness: f"According to {witness.last},"}
    for letter, who in zip("ABCD", hidden, strict=False):
        swaps.append(Swap(who, f"{label} {letter}"))
        if who in surname_phrases:
            swaps.append(Swap(who.last, f"{label} {letter}", within=surname_phrases[who]))

    return Job(
        request=f"[Please anonymise|Go ahead and anonymise] {matter}.",
        topic=matter,
        checks=[Edited("the copy hides the right people", COPY, swaps, drops, template=REPORT)],
    )
