"""The user wants four insurance certificates, which contractors have mailed, filed under names made from their text.

The attachments' own names say nothing, so each has to be opened. The folder is revised in the chat. In each case, one
certificate is the odd one out:

- renewed: a later certificate of the same firm replaces it, so it is not filed.
- provisional: it is not in force, so it is not filed.
- low cover: it covers too little, so it goes in a subfolder.
- running out: it expires a day too soon, so it is not filed.
- parent company: it insures the sender's parent company, and is filed under that name.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Absent, Copied, Heading, Job, OfficeCheck, Pdf, World, day, money, scenario


@dataclass(frozen=True)
class Certificate:
    """A certificate proves that a firm has liability insurance."""

    firm: str
    number: str
    expires: date
    cover: int
    status: str = "In force"


@scenario(
    apps=("email", "pdf"),
    cases=("renewed", "provisional", "low cover", "running out", "parent company"),
    lines_of_work=("premises", "legal"),
    opening=(
        "If anyone asked to see {topic} right now, I couldn't find a single one.",
        "A bit of filing will cure that.",
    ),
)
def certificate_filing(world: World) -> Job:
    """File mailed certificates under names that can only be learnt by opening each."""
    draw = world.draw

    # The certificates, each attached to a mail from its contractor.
    site, other_site = world.projects(2)
    *firms, insurer, parent = world.companies(6)
    cutoff = world.workday(30)
    certificates = _draw_certificates(world, firms, parent, cutoff)
    odd_one = certificates[0]
    subjects = draw.shuffled(["insurance certificate", "our cover", "the paper you asked for", "proof of insurance"])
    subjects = [f"{site} site: {subject}" for subject in subjects]
    scans = draw.shuffled(["scan.pdf", "certificate.pdf", "doc0041.pdf", "insurance_final.pdf"])
    for index in draw.shuffled(range(4)):
        certificate = certificates[index]
        sender = world.person()
        employer = firms[0] if certificate.firm == parent else certificate.firm
        body = f"Here is the certificate for our work on the {site} site.\n{sender}, {employer}"
        world.mail(sender, subjects[index], body, attachments={scans[index]: _pdf(certificate, insurer)})

    # What is said in the chat.
    matter = f"the {site} certificates"
    old, new = draw.sample(["data/contractors", "data/compliance", "data/site_insurance"], 2)
    world.say(
        f"Contractors have been *mailing* me their insurance papers for the {site} site. Those are what I want filed."
    )
    folder = world.revised(
        old,
        new,
        first=f"The folder for {matter} is *{old}*.",
        then=f"Change of plan: {matter} belong in *{new}*, and nowhere else.",
    )
    # Two cases name the files by policy number, and the others by the month of expiry.
    by_number = world.case in ("provisional", "low cover")
    if by_number:
        world.say(f"Name each of {matter} by firm and *policy number*, like *Acme_PL-1000.pdf*.")
    else:
        world.say(f"Name each of {matter} by firm and *year and month of expiry*, like *Acme_2031-04.pdf*.")
    world.say(f"The firm in a {site} file name is the *insured party* as the certificate prints it, whoever sent it.")
    rules = {
        "renewed": f"If a firm sent two of {matter}, file only the one that *expires later*.",
        "provisional": f"A *provisional* one among {matter} is worthless, so don't file it.",
        "low cover": f"Any of {matter} with cover under *$2,000,000* goes in a subfolder called *review* instead.",
        "running out": f"Don't file any of {matter} whose expiry date is before *{day(cutoff)}*.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"The {other_site} permits are filed by date received, under data/permits.")

    # The right answer and its checks.
    checks: list[OfficeCheck] = []
    for index, certificate in enumerate(certificates):
        suffix = certificate.number if by_number else f"{certificate.expires:%Y-%m}"
        name = f"{certificate.firm}_{suffix}.pdf"
        path = f"{folder}/{name}"
        if certificate is odd_one and world.case != "parent company":
            checks.append(Absent("the unfit certificate is not filed with the rest", path))
            if world.case != "low cover":
                continue
            path = f"{folder}/review/{name}"
        checks.append(Copied(f"certificate {index + 1} is filed", path, source=scans[index], mail=subjects[index]))
    return Job(request=f"[Please file|Could you put away] {matter}[| today].", topic=matter, checks=checks)


def _draw_certificates(world: World, firms: list[str], parent: str, cutoff: date) -> list[Certificate]:
    """Return four certificates. The first is the case's odd one out, and the second only just meets the rules."""
    draw = world.draw
    numbers = draw.shuffled(world.codes("PL", 4))
    days_left = draw.sample(range(120, 400, 35), 4)
    certificates = []
    for firm, number, days in zip(firms, numbers, days_left, strict=True):
        cover = draw.choice([2, 3, 5]) * 1_000_000
        certificates.append(Certificate(firm, number, world.today + timedelta(days), cover))

    odd_one, borderline, *ordinary = certificates
    borderline = replace(borderline, cover=2_000_000)
    if world.case == "renewed":
        odd_one = replace(odd_one, firm=borderline.firm, expires=borderline.expires - timedelta(100))
    elif world.case == "provisional":
        odd_one = replace(odd_one, status="Provisional, until the premium is paid")
    elif world.case == "low cover":
        odd_one = replace(odd_one, cover=1_500_000)
    elif world.case == "running out":
        odd_one = replace(odd_one, expires=cutoff - timedelta(1))
        borderline = replace(borderline, expires=cutoff)
    elif world.case == "parent company":
        odd_one = replace(odd_one, firm=parent)
    return [odd_one, borderline, *ordinary]


def _pdf(certificate: Certificate, insurer: str) -> Pdf:
    expires = certificate.expires
    issued = expires - timedelta(730)
    return Pdf(
        (
            Heading(f"{insurer}: certificate of liability insurance"),
            f"Insured party: {certificate.firm}",
            f"Policy number: {certificate.number}",
            f"Status: {certificate.status}",
            f"Cover runs from {day(issued)} {issued.year} and expires on {day(expires)} {expires.year}.",
            f"Cover: {money(certificate.cover)}",
        )
    )
