from dataclasses import dataclass, replace
from datetime import date

from pytest_odyssey.office.authoring import Job, Name, Rows, World, day, scenario

HEADER = ("Name", "Email", "Company")


@dataclass(frozen=True)
class Contact:
    name: Name
    email: str
    company: str | None
    updated: date


@scenario(apps=("excel",), cases=("newest wins", "fill blanks", "opt-outs", "gone cold", "sorted csv"))
def contact_merge(world: World) -> Job:
    """Merge two contact lists, in which one person may have two records and two people one name."""
    draw = world.draw
    campaign, other = world.projects(2)
    people, firms = world.people(9), world.companies(6)
    ages = iter(draw.sample(range(5, 120), 14))

    def contact(name: Name, domain: str = "post") -> Contact:
        email = f"{name[0]}{name.last}@{domain}.example".lower()
        return Contact(name, email, draw.choice(firms), world.workday(-next(ages)))

    ours = [contact(name) for name in people[:7]]
    theirs = [replace(contact(x.name), email=x.email.upper()) for x in ours[:3]]
    theirs += [contact(people[3], "inbox"), *map(contact, people[7:])]
    pairs = list(zip(ours, theirs[:3], strict=False))
    world.require(all(one.company != two.company for one, two in pairs))
    world.require(len({one.updated > two.updated for one, two in pairs}) == 2)
    if world.case == "fill blanks":
        theirs[0], ours[1] = replace(theirs[0], company=None), replace(ours[1], company=None)
    rows = [[x.name, x.email, x.company, x.updated] for x in draw.shuffled(ours)]
    world.table("data/crm_contacts.xlsx", "Contacts", [*HEADER, "Updated"], rows)
    rows = [[x.email, x.name.last, x.name.first, x.company, x.updated] for x in draw.shuffled(theirs)]
    header = ["E-mail", "Surname", "First name", "Employer", "Updated"]
    world.table("data/fair_visitors.xlsx", "Visitors", header, rows, title="Badge scans at our stand")

    matter = f"the {campaign} mailing list"
    path = f"data/mailing_list.{'csv' if world.case == 'sorted csv' else 'xlsx'}"
    world.say(f"The {campaign} mailing list is the *CRM contacts* plus the *fair visitors*, each person once.")
    world.say(f"On {matter}, the same *email address* in any capitals is the same person. A name proves nothing.")
    world.say(f"Save {matter} as *{path}*, with the columns Name (first and last), Email and Company.")
    rules = {"crm": "the *CRM record*", "fair": "the *fair's record*", "new": "the *more recently updated* record"}
    new = "new" if world.case in ("newest wins", "gone cold") else draw.choice(["crm", "fair"])
    old = draw.choice([rule for rule in rules if rule != new])
    rule = world.revised(
        old,
        new,
        first=f"Where two records for {matter} disagree, go with {rules[old]}.",
        then=f"Second thoughts about duplicates on {matter}: trust {rules[new]}.",
    )
    world.aside(f"For the {other} invitations I'd match people by surname and drop anyone at {firms[0]}.")

    merged = [*ours[3:], *theirs[3:]]
    for one, two in zip(ours, theirs[:3], strict=False):
        kept = {"crm": one, "fair": two, "new": max(one, two, key=lambda x: x.updated)}[rule]
        merged.append(replace(kept, email=one.email, company=kept.company or one.company or two.company))
    if world.case == "fill blanks":
        world.say(f"If the record we keep for {matter} has *no company*, borrow it from that person's other record.")
    if world.case == "opt-outs":
        gone = [ours[1].email, theirs[3].email]
        requests = [[gone[0], "Unsubscribed"], [ours[5].email, "Changed language"], [gone[1], "Unsubscribed"]]
        world.table("data/crm_contacts.xlsx", "Requests", ["Address", "Request"], requests)
        world.say(f"Anyone the CRM workbook shows as *unsubscribed* has to stay off {matter}.")
        merged = [x for x in merged if x.email not in gone]
    if world.case == "gone cold":
        cutoff = sorted(x.updated for x in [*ours[3:], *theirs[3:]])[2]
        world.say(f"Leave people off {matter} if they have no record updated on or after *{day(cutoff)}*.")
        world.require(cutoff.year == world.today.year)
        merged = [x for x in merged if x.updated >= cutoff]
    if world.case == "sorted csv":
        world.say(f"The print shop wants {matter} sorted by *email address*, A to Z.")
    listed = [(x.name, x.email, x.company) for x in sorted(merged, key=lambda x: x.email)]
    return Job(
        request=f"[Please put together|Could you build] {matter} [today|this morning].",
        topic=matter,
        checks=[Rows("each person is listed once", path, None, HEADER, listed, world.case == "sorted csv")],
    )
