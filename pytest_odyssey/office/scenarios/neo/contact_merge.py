"""The user wants a mailing list merged from the CRM's contacts and a fair's visitors.

Three people are on both lists, with different companies and with their email address in different capitals. Two other
records share a name but are different people. The user says which of two records to keep, and later changes that rule.
Each case sets or adds a rule:

- newest wins: the more recently updated record is kept.
- fill blanks: a missing company is taken from the person's other record.
- opt-outs: people who unsubscribed are left off.
- gone cold: people with no recent record are left off.
- sorted csv: the list is a CSV file, sorted by address.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass, replace
from datetime import date

from pytest_odyssey.office.authoring import Job, Name, Rows, World, day, scenario

HEADER = ("Name", "Email", "Company")
CRM = "data/crm_contacts.xlsx"
DUPLICATES = 3
"""The number of people who are on both lists. They come first in each."""


@dataclass(frozen=True)
class Contact:
    """A contact is one record of either list."""

    name: Name
    email: str
    company: str | None
    updated: date


@scenario(
    apps=("excel",),
    cases=("newest wins", "fill blanks", "opt-outs", "gone cold", "sorted csv"),
    lines_of_work=("sales", "events"),
    opening=(
        "I need {topic} built, and the sources are full of duplicates.",
        "The hard part is deciding what counts as a duplicate.",
    ),
)
def contact_merge(world: World) -> Job:
    """Merge two contact lists, in which one person may have two records and two people one name."""
    draw = world.draw

    # The people and the two lists.
    campaign, other_campaign = world.projects(2)
    people = world.people(9)
    firms = world.companies(6)
    crm, fair = _draw_lists(world, people, firms)
    _add_workbooks(world, crm, fair)

    # What is said in the chat.
    matter = f"the {campaign} mailing list"
    is_sorted_csv = world.case == "sorted csv"
    path = "data/mailing_list.csv" if is_sorted_csv else "data/mailing_list.xlsx"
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
    world.aside(f"For the {other_campaign} invitations I'd match people by surname and drop anyone at {firms[0]}.")

    # The right answer, before the case's own rule.
    crm_only, fair_only = crm[DUPLICATES:], fair[DUPLICATES:]
    merged = crm_only + fair_only
    for index in range(DUPLICATES):
        merged.append(_merge(crm[index], fair[index], rule))

    # The case's own rule.
    if world.case == "fill blanks":
        world.say(f"If the record we keep for {matter} has *no company*, borrow it from that person's other record.")
    elif world.case == "opt-outs":
        on_both_lists, fair_visitor = crm[1].email, fair_only[0].email
        requests = [
            [on_both_lists, "Unsubscribed"],
            [crm_only[2].email, "Changed language"],
            [fair_visitor, "Unsubscribed"],
        ]
        world.table(CRM, "Requests", ["Address", "Request"], requests)
        world.say(f"Anyone the CRM workbook shows as *unsubscribed* has to stay off {matter}.")
        merged = [contact for contact in merged if contact.email not in (on_both_lists, fair_visitor)]
    elif world.case == "gone cold":
        # Two of those with a single record fall before the cutoff, and one is exactly on it.
        update_dates = sorted(contact.updated for contact in crm_only + fair_only)
        cutoff = update_dates[2]
        world.say(f"Leave people off {matter} if they have no record updated on or after *{day(cutoff)}*.")
        # The user gives the date without a year, so it must be in this one.
        world.require(cutoff.year == world.today.year)
        merged = [contact for contact in merged if contact.updated >= cutoff]
    elif is_sorted_csv:
        world.say(f"The print shop wants {matter} sorted by *email address*, A to Z.")

    merged.sort(key=lambda contact: contact.email)
    rows = [(contact.name, contact.email, contact.company) for contact in merged]
    return Job(
        request=f"[Please put together|Could you build] {matter} [today|this morning].",
        topic=matter,
        checks=[Rows("each person is listed once", path, None, HEADER, rows, ordered=is_sorted_csv)],
    )


def _draw_lists(world: World, people: list[Name], firms: list[str]) -> tuple[list[Contact], list[Contact]]:
    """Return the CRM's seven records and the fair's six. No two were updated on the same day."""
    draw = world.draw
    days_ago = draw.sample(range(5, 120), 14)

    def new_record(name: Name, domain: str = "post") -> Contact:
        email = f"{name.first[0]}{name.last}@{domain}.example".lower()
        return Contact(name, email, draw.choice(firms), world.workday(-days_ago.pop(0)))

    crm = [new_record(name) for name in people[:7]]
    fair = [replace(new_record(contact.name), email=contact.email.upper()) for contact in crm[:DUPLICATES]]
    # This visitor has the name of someone in the CRM but another address, and so is someone else.
    fair.append(new_record(people[DUPLICATES], domain="inbox"))
    fair += [new_record(name) for name in people[7:]]

    pairs = list(zip(crm[:DUPLICATES], fair[:DUPLICATES], strict=True))
    # A person's two records must disagree, so that the list shows which one was kept.
    world.require(all(in_crm.company != at_fair.company for in_crm, at_fair in pairs))
    # Each list must have the newer record for someone, so that "newest" differs from trusting either list.
    crm_is_newer = [in_crm.updated > at_fair.updated for in_crm, at_fair in pairs]
    world.require(any(crm_is_newer) and not all(crm_is_newer))
    if world.case == "fill blanks":
        fair[0] = replace(fair[0], company=None)
        crm[1] = replace(crm[1], company=None)
    return crm, fair


def _add_workbooks(world: World, crm: list[Contact], fair: list[Contact]) -> None:
    """Add the two lists, which name and order their columns differently."""
    crm_rows = [[contact.name, contact.email, contact.company, contact.updated] for contact in world.draw.shuffled(crm)]
    world.table(CRM, "Contacts", [*HEADER, "Updated"], crm_rows)
    fair_rows = [
        [contact.email, contact.name.last, contact.name.first, contact.company, contact.updated]
        for contact in world.draw.shuffled(fair)
    ]
    header = ["E-mail", "Surname", "First name", "Employer", "Updated"]
    world.table("data/fair_visitors.xlsx", "Visitors", header, fair_rows, title="Badge scans at our stand")


def _merge(in_crm: Contact, at_fair: Contact, rule: str) -> Contact:
    """Return the record that the rule keeps, with its address in lower case and any missing company filled in."""
    if rule == "crm":
        kept = in_crm
    elif rule == "fair":
        kept = at_fair
    else:
        kept = max(in_crm, at_fair, key=lambda contact: contact.updated)
    return replace(kept, email=in_crm.email, company=kept.company or in_crm.company or at_fair.company)
