from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
    Item,
    Job,
    Name,
    OfficeCheck,
    Rows,
    Sent,
    Table,
    World,
    day,
    scenario,
)

BOOK = "data/clinic/long_term_register.xlsx"
CONDITIONS = ("Asthma", "Diabetes", "Hypertension", "Thyroid")


@dataclass(frozen=True)
class Patient:
    name: Name
    condition: str
    age: int
    reviewed: date
    is_stable: bool
    contact: str
    surgery: str


@scenario(apps=("pdf", "excel", "email"), cases=("elderly", "unstable", "already booked", "carer", "seen elsewhere"))
def patient_recall(world: World) -> Job:
    """Work out whose review falls due, and reach each of them in the way they asked for."""
    draw, case = world.draw, world.case
    city, other_city = world.cities(2)
    matter, (carer, nurse) = f"the {city} recalls", world.people(2)
    months = dict(zip(CONDITIONS, draw.shuffled([6, 8, 12, 12]), strict=True))
    for name, status, extra in (
        ("recall_protocol", "in force", 0),
        ("recall_protocol_proposal", "proposal, not adopted", 3),
    ):
        table = Table(
            [("Condition", "Months between reviews"), *((each, count + extra) for each, count in months.items())]
        )
        rule = "A review is due that many calendar months after the last one, on the same day of the month."
        world.document(
            f"data/clinic/{name}.pdf", [Heading(f"Recall protocol ({status})"), table, rule], needed=not extra
        )
    names = world.people(12)
    patients = [
        _patient(world, who, months, other_city if n < 3 else city)
        for n, who in enumerate([*names, world.namesake(names[4])])
    ]
    special, other = draw.sample(patients[3:], 2)
    patients.sort(key=lambda each: each.name.last)
    header = ["Patient", "Surgery", "Condition", "Age", "Last review", "Stable", "Contact by", "Recalled on"]
    rows = [
        [
            each.name,
            each.surgery,
            each.condition,
            each.age,
            each.reviewed,
            "Yes" if each.is_stable else "No",
            each.contact,
            None,
        ]
        for each in patients
    ]
    register = world.table(BOOK, "Register", header, rows)
    bookings = [
        [special.name, world.workday(6), "Review", "Booked"],
        [other.name, world.workday(4), "Review", "Cancelled"],
    ]
    bookings += [[each.name, world.workday(8), "Vaccination", "Booked"] for each in draw.sample(patients, 3)]
    if case == "already booked":
        world.table(BOOK, "Bookings", ["Patient", "Date", "For", "Status"], draw.shuffled(bookings))
    seen = _months_after(world.today.replace(day=draw.integer(1, 28)), -1)
    if case == "seen elsewhere":
        world.mail(
            nurse,
            "Hospital letters",
            f"The hospital did a full review of {special.name} on {day(seen)}. {other.name} was invited too, but did "
            "not go.",
        )

    old, new = (world.today + timedelta(each) for each in draw.shuffled([draw.integer(14, 20), draw.integer(38, 48)]))
    horizon = world.revised(
        old,
        new,
        first=f"This batch of {matter} is that surgery's patients whose review is due by *{day(old)}* inclusive, "
        "overdue ones too.",
        then=f"The nurses have redone their rota, so {matter} should cover reviews due up to and including "
        f"*{day(new)}*.",
    )
    world.say(
        {
            "elderly": f"For {matter}, patients aged *75 or over* are reviewed at *half* the protocol's interval.",
            "unstable": (
                f"In {matter}, anyone marked as *not stable* is due *4 months* after their last review, whatever the "
                "protocol says."
            ),
            "already booked": f"Leave out of {matter} anybody with a *review still booked* on the Bookings sheet.",
            "carer": (
                f"In {matter}, the mail for *{special.name}* goes to the carer, *{carer}*, instead, with the "
                "further line *Patient: NAME*."
            ),
            "seen elsewhere": (
                f"*{nurse}* mailed me about hospital reviews. For {matter} those count as the last review, but don't "
                "alter that column."
            ),
        }[case]
    )
    world.say(
        f"Patients in {matter} who are contacted by email each get a mail of their own, with the line "
        "*Review due: DATE*."
    )
    world.say(f"It's confidential, so *never name the condition* in a mail for {matter}.")
    path = f"data/clinic/{city.lower()}_calls.xlsx"
    world.say(
        f"The phone patients in {matter} get no mail. List them in *{path}* under *Patient and Due*, earliest due "
        "first."
    )
    world.say(
        f"In the register, put the day you do {matter} under *Recalled on*, but only for those you actually mail about."
    )
    world.aside(f"The {other_city} surgery sends its own reminders by text, three months ahead.")

    def due(rule: str) -> list[tuple[date, Patient]]:
        local = [
            each for each in patients if each.surgery == city and not (rule == "already booked" and each is special)
        ]
        last = {special.name: seen} if rule == "seen elsewhere" else {}
        dates = [
            (_months_after(last.get(each.name, each.reviewed), _interval(each, months, rule)), each) for each in local
        ]
        return sorted((each for each in dates if each[0] <= horizon), key=lambda each: each[0])

    recalled = due(case)
    mailed = [(when, each) for when, each in recalled if each.contact == "Email"]
    calls = [(each.name, when) for when, each in recalled if each.contact == "Phone"]
    world.require(2 <= len(mailed) <= 5 and len({when for _, when in calls}) == len(calls) >= 2)
    world.require(special in [each for _, each in mailed] if case == "carer" else recalled != due(""))
    checks: list[OfficeCheck] = []
    for when, each in mailed:
        is_cared_for = case == "carer" and each is special
        lines: dict[str, Item] = {"Patient": each.name} if is_cared_for else {}
        letter = Content(
            {**lines, "Review due": when},
            omits=[*CONDITIONS, "asthmatic", "diabetic", "hypertensive", "blood pressure"],
            words="review recall routine regular health book arrange make appointment contact surgery reminder "
            "remind overdue patient coming schedule",
        )
        checks.append(Sent(f"{each.name} is recalled", [carer if is_cared_for else each.name], letter, "Your review"))
    checks += [
        Rows("the calls are listed", path, None, ["Patient", "Due"], calls, ordered=True),
        register.gets(
            "the register is stamped", "Recalled on", {patients.index(each): world.today for _, each in mailed}
        ),
    ]
    return Job(request=f"[Please run|Go ahead with|Time to do] {matter}.", topic=matter, checks=checks)


def _patient(world: World, name: Name, months: dict[str, int], surgery: str) -> Patient:
    draw = world.draw
    condition = draw.choice(CONDITIONS)
    reviewed = _months_after(world.today.replace(day=draw.integer(1, 28)), draw.integer(-1, 3) - months[condition])
    return Patient(
        name,
        condition,
        draw.choice([34, 47, 58, 66, 74, 75, 83]),
        reviewed,
        draw.chance(0.75),
        draw.choice(["Email", "Phone"]),
        surgery,
    )


def _interval(patient: Patient, months: dict[str, int], rule: str) -> int:
    if rule == "unstable" and not patient.is_stable:
        return 4
    return months[patient.condition] // (2 if rule == "elderly" and patient.age >= 75 else 1)


def _months_after(start: date, count: int) -> date:
    years, month = divmod(start.month - 1 + count, 12)
    return date(start.year + years, month + 1, start.day)
