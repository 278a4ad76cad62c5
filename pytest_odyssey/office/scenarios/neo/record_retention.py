"""A branch's records are deleted once their retention period is over, and the deletions are logged.

The schedule gives the years to keep each kind of record. The user overrides it for complaints, and then revises that
figure.

Cases:
- from closing: the years count from the day on which a file closed.
- from year end: they count from 31 December of that year.
- archive leases: an expired lease is moved to another folder, not deleted.
- one client: one client's files are kept three years longer.
- reopened: a file that was taken up again counts from the day on which that was settled.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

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
    """An archived file is the record of one closed matter with a client."""

    ref: str
    kind: str
    firm: str
    closed: date


@scenario(
    apps=("pdf", "word"),
    cases=("from closing", "from year end", "archive leases", "one client", "reopened"),
    lines_of_work=("legal", "staff", "clinic"),
    opening=(
        "We keep far too much, and {topic} are the worst of it.",
        "Deleting can't be undone, so I'll want the rules precisely.",
    ),
)
def record_retention(world: World) -> Job:
    """Delete the records whose time is up, and no others, and log them."""
    draw = world.draw
    branch, other_branch = world.cities(2)
    folder = f"data/records/{branch.lower()}"
    cutoff = date(2024, draw.integer(9, 11), draw.integer(14, 27))
    years = {"Lease": draw.choice([8, 10]), "Invoice": draw.choice([6, 7]), "Complaint": 2}
    old, new = draw.sample([3, 4, 5], 2)

    # The seven records: the kind, a retention period, and how many days before the cut-off that period ended.
    # A negative number means that it ends after the cut-off.
    plan = [
        ("Lease", years["Lease"], 400),
        ("Lease", years["Lease"], -150),
        ("Invoice", years["Invoice"], 0),
        ("Invoice", years["Invoice"], 500),
        ("Invoice", years["Invoice"], -3),
        ("Complaint", min(old, new), 330),  # has expired only if complaints are kept for the shorter period
        ("Complaint", max(old, new), 380),
    ]
    refs = draw.shuffled(world.codes("RC", len(plan)))
    firms = world.companies(len(plan))
    records = []
    for ref, firm, (kind, years_kept, days_over) in zip(refs, firms, plan, strict=True):
        closed = _years_after(cutoff, -years_kept) - timedelta(days=days_over)
        records.append(ArchivedFile(ref, kind, firm, closed))
    special = records[3]  # the invoice that expired long ago, which "one client" and "reopened" keep

    # The files: the schedule, and a PDF for each record.
    schedule = Table([["Kind of record", "Years to keep"], *years.items()])
    world.document("data/retention_schedule.docx", [Heading("Retention schedule"), schedule])
    settled_again = date(2023, draw.integer(1, 12), 15)
    for record in sorted(records, key=lambda record: record.ref):
        opened = record.closed - timedelta(days=draw.integer(200, 600))
        lines = [f"Client: {record.firm}", f"Opened on {_dated(opened)} and closed on {_dated(record.closed)}."]
        if world.case == "reopened" and record == special:
            lines.append(f"Note: taken up again after a query, and settled on {_dated(settled_again)}.")
        world.document(f"{folder}/{record.ref}.pdf", [Heading(f"{record.kind} file {record.ref}"), *lines])

    # The chat.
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
        "one client": f"We promised *{special.firm}* to keep their {branch} files *three years longer* than usual.",
        "reopened": f"If one of {matter} was *taken up again*, its clock restarts on the day that was settled.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"{other_branch} shreds everything after five years, which I've never liked.")

    # The right answer.
    def has_expired(record: ArchivedFile) -> bool:
        since = record.closed
        years_kept = years[record.kind]
        if world.case == "from year end":
            since = date(record.closed.year, 12, 31)
        elif world.case == "reopened" and record == special:
            since = settled_again
        elif world.case == "one client" and record == special:
            years_kept += 3
        return since <= _years_after(cutoff, -years_kept)

    expired = [record for record in records if has_expired(record)]
    stored = []
    if world.case == "archive leases":
        stored = [record.ref for record in expired if record.kind == "Lease"]
    deleted = sorted(record.ref for record in expired if record.ref not in stored)

    # The checks.
    checks: list[OfficeCheck] = [Absent(f"{ref} is deleted", f"{folder}/{ref}.pdf") for ref in deleted]
    checks += [Moved(f"{ref} is stored", f"data/deep_store/{ref}.pdf", f"{folder}/{ref}.pdf") for ref in stored]
    log = Content(
        {"Deleted": Several(deleted)},
        omits=[ref for ref in refs if ref not in deleted],
        misleading=["copies", "remain", "kept", "keep"],
        allowed_words="disposal log record clear out delete deleted deletion retention complete completed file "
        "removed expired destroyed purge past",
    )
    return Job(
        request=f"[Please do|Go ahead with] the clear-out of {matter}.",
        topic=matter,
        checks=[*checks, Written("the deletions are logged", LOG, log)],
    )


def _years_after(when: date, count: int) -> date:
    return when.replace(year=when.year + count)


def _dated(when: date) -> str:
    return f"{day(when)} {when.year}"
