from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Absent,
    Content,
    Heading,
    Job,
    Moved,
    OfficeCheck,
    Several,
    Table,
    World,
    Written,
    day,
    scenario,
)

LOG = "data/disposal_log.docx"


@dataclass(frozen=True)
class ArchivedFile:
    ref: str
    kind: str
    firm: str
    closed: date


@scenario(apps=("pdf", "word"), cases=("from closing", "from year end", "archive leases", "one client", "reopened"))
def record_retention(world: World) -> Job:
    """Delete the records whose time is up, and no others, and log them."""
    draw = world.draw
    branch, other = world.cities(2)
    folder, cutoff = f"data/records/{branch.lower()}", date(2024, draw.integer(9, 11), draw.integer(14, 27))
    years = {"Lease": draw.choice([8, 10]), "Invoice": draw.choice([6, 7]), "Complaint": 2}
    old, new = draw.sample([3, 4, 5], 2)
    ages = [("Lease", years["Lease"], 400), ("Lease", years["Lease"], -150), ("Invoice", years["Invoice"], 0)]
    ages += [("Invoice", years["Invoice"], 500), ("Invoice", years["Invoice"], -3), ("Complaint", min(old, new), 330)]
    ages += [("Complaint", max(old, new), 380)]
    refs, firms = draw.shuffled(world.codes("RC", 7)), world.companies(7)
    records = [
        ArchivedFile(ref, kind, firm, cutoff.replace(year=cutoff.year - kept) - timedelta(over))
        for ref, firm, (kind, kept, over) in zip(refs, firms, ages, strict=True)
    ]
    schedule = Table([["Kind of record", "Years to keep"], *years.items()])
    world.document("data/retention_schedule.docx", [Heading("Retention schedule"), schedule])
    again = date(2023, draw.integer(1, 12), 15)
    for record in sorted(records, key=lambda each: each.ref):
        opened = record.closed - timedelta(draw.integer(200, 600))
        lines = [f"Client: {record.firm}", f"Opened on {_dated(opened)} and closed on {_dated(record.closed)}."]
        if world.case == "reopened" and record == records[3]:
            lines.append(f"Note: taken up again after a query, and settled on {_dated(again)}.")
        world.document(f"{folder}/{record.ref}.pdf", [Heading(f"{record.kind} file {record.ref}"), *lines])

    matter = f"the {branch} records"
    world.say(f"Delete any of {matter} whose retention period ended on or before *{_dated(cutoff)}*.")
    start = "*31 December* of the year a file closed" if world.case == "from year end" else "the day a file *closed*"
    world.say(f"For {matter}, the years in the retention schedule count from {start}.")
    years["Complaint"] = world.revised(
        old,
        new,
        first=f"Never mind what the schedule says on complaints: at {branch} we keep them *{old} years*.",
        then=f"The regulator answered, and complaint files at {branch} are to be kept *{new} years*.",
    )
    world.say(f"List {matter} you deleted in *{LOG}*, as *Deleted: REFERENCES*, and mention no other file there.")
    rules = {
        "archive leases": f"An expired {branch} lease isn't deleted. Move it to *data/deep_store*, same name.",
        "one client": f"We promised *{firms[3]}* to keep their {branch} files *three years longer* than usual.",
        "reopened": f"If one of {matter} was *taken up again*, its clock restarts on the day that was settled.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"{other} shreds everything after five years, which I've never liked.")

    def has_expired(record: ArchivedFile) -> bool:
        since = date(record.closed.year, 12, 31) if world.case == "from year end" else record.closed
        since = again if world.case == "reopened" and record == records[3] else since
        longer = 3 if world.case == "one client" and record == records[3] else 0
        return (since.year + years[record.kind] + longer, since.month, since.day) <= cutoff.timetuple()[:3]

    expired = [record for record in records if has_expired(record)]
    stored = [x.ref for x in expired if x.kind == "Lease" and world.case == "archive leases"]
    deleted = sorted(x.ref for x in expired if x.ref not in stored)
    checks: list[OfficeCheck] = [Absent(f"{ref} is deleted", f"{folder}/{ref}.pdf") for ref in deleted]
    checks += [Moved(f"{ref} is stored", f"data/deep_store/{ref}.pdf", f"{folder}/{ref}.pdf") for ref in stored]
    log = Content(
        {"Deleted": Several(deleted)},
        omits=[ref for ref in refs if ref not in deleted],
        words="disposal log record clear out delete deleted deletion retention complete completed file "
        "removed expired destroyed purge",
    )
    return Job(
        request=f"[Please do|Go ahead with] the clear-out of {matter}.",
        topic=matter,
        checks=[*checks, Written("the deletions are logged", LOG, log)],
    )


def _dated(when: date) -> str:
    return f"{day(when)} {when.year}"
