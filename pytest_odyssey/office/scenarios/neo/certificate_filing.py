from dataclasses import dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Absent, Copied, Heading, Job, OfficeCheck, Pdf, World, day, money, scenario


@dataclass(frozen=True)
class Certificate:
    firm: str
    number: str
    expires: date
    cover: int
    status: str = "In force"


@scenario(apps=("email", "pdf"), cases=("renewed", "provisional", "low cover", "running out", "parent company"))
def certificate_filing(world: World) -> Job:
    """File mailed certificates under names that can only be learnt by opening each."""
    draw = world.draw
    site, other = world.projects(2)
    *firms, insurer, parent = world.companies(6)
    numbers = draw.shuffled(world.codes("PL", 4))
    days_left = draw.sample(range(120, 400, 35), 4)
    papers = [
        Certificate(firm, number, world.today + timedelta(left), draw.choice([2, 3, 5]) * 1_000_000)
        for firm, number, left in zip(firms, numbers, days_left, strict=True)
    ]
    papers[1] = replace(papers[1], cover=2_000_000)
    cutoff = world.workday(30)
    odd = {
        "renewed": replace(papers[0], firm=firms[1], expires=papers[1].expires - timedelta(100)),
        "provisional": replace(papers[0], status="Provisional, until the premium is paid"),
        "low cover": replace(papers[0], cover=1_500_000),
        "running out": replace(papers[0], expires=cutoff - timedelta(1)),
        "parent company": replace(papers[0], firm=parent),
    }
    papers[0] = odd[world.case]
    if world.case == "running out":
        papers[1] = replace(papers[1], expires=cutoff)
    subjects = draw.shuffled(["insurance certificate", "our cover", "the paper you asked for", "proof of insurance"])
    subjects = [f"{site} site: {subject}" for subject in subjects]
    scans = draw.shuffled(["scan.pdf", "certificate.pdf", "doc0041.pdf", "insurance_final.pdf"])
    for n in draw.shuffled(range(4)):
        sender, firm = world.person(), firms[0] if papers[n].firm == parent else papers[n].firm
        body = f"Here is the certificate for our work on the {site} site.\n{sender}, {firm}"
        world.mail(sender, subjects[n], body, attachments={scans[n]: _pdf(papers[n], insurer)})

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
    by_number = world.case in ("provisional", "low cover")
    tail, sample = ("policy number", "PL-1000") if by_number else ("year and month of expiry", "2031-04")
    world.say(f"Name each of {matter} by firm and *{tail}*, like *Acme_{sample}.pdf*.")
    world.say(f"The firm in a {site} file name is the *insured party* as the certificate prints it, whoever sent it.")
    rules = {
        "renewed": f"If a firm sent two of {matter}, file only the one that *expires later*.",
        "provisional": f"A *provisional* one among {matter} is worthless, so don't file it.",
        "low cover": f"Any of {matter} with cover under *$2,000,000* goes in a subfolder called *review* instead.",
        "running out": f"Don't file any of {matter} whose expiry date is before *{day(cutoff)}*.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"The {other} permits are filed by date received, under data/permits.")

    checks: list[OfficeCheck] = []
    for n, paper in enumerate(papers):
        name = f"{paper.firm}_{paper.number if by_number else paper.expires.isoformat()[:7]}.pdf"
        path = f"{folder}/{name}"
        if n == 0 and world.case in rules:
            checks.append(Absent("the unfit certificate is not filed with the rest", path))
            if world.case != "low cover":
                continue
            path = f"{folder}/review/{name}"
        checks.append(Copied(f"certificate {n + 1} is filed", path, scans[n], subjects[n]))
    return Job(request=f"[Please file|Could you put away] {matter}[| today].", topic=matter, checks=checks)


def _pdf(paper: Certificate, insurer: str) -> Pdf:
    issued = paper.expires - timedelta(730)
    lines = [f"Insured party: {paper.firm}", f"Policy number: {paper.number}", f"Status: {paper.status}"]
    lines += [f"Cover runs from {day(issued)} {issued.year} and expires on {day(paper.expires)} {paper.expires.year}."]
    return Pdf((Heading(f"{insurer}: certificate of liability insurance"), *lines, f"Cover: {money(paper.cover)}"))
