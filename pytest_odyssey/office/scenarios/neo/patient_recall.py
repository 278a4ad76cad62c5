"""A doctors' surgery recalls the patients whose review is falling due, each in the way that they asked for.

The protocol gives the months between reviews for each condition, and the last due date of the batch is revised in the
chat. The agent mails some patients without naming their condition, lists the others for a phone call, and marks the
register.

Cases:
- elderly: patients of 75 or over are reviewed twice as often.
- unstable: patients who are not stable are due after four months.
- already booked: a patient who has a review booked is left out.
- carer: one patient's mail goes to their carer.
- seen elsewhere: a review at the hospital counts as the last review.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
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
    """A patient is a row of the register of long-term conditions."""

    name: Name
    condition: str
    age: int
    reviewed: date
    is_stable: bool
    contact: str
    """How they asked to be reached: "Email" or "Phone"."""
    surgery: str


@scenario(
    apps=("pdf", "excel", "email"),
    cases=("elderly", "unstable", "already booked", "carer", "seen elsewhere"),
    lines_of_work=("clinic",),
    opening=(
        "We've slipped behind on {topic}, and I don't like it.",
        "No, people shouldn't fall through the gaps.",
    ),
)
def patient_recall(world: World) -> Job:
    """Work out whose review falls due, and reach each of them in the way they asked for."""
    draw = world.draw
    case = world.case
    city, other_city = world.cities(2)
    matter = f"the {city} recalls"
    carer, nurse = world.people(2)

    # The protocol, and a proposal with longer intervals that was not adopted.
    months = dict(zip(CONDITIONS, draw.shuffled([6, 8, 12, 12]), strict=True))
    proposed_months = {condition: count + 3 for condition, count in months.items()}
    world.document("data/clinic/recall_protocol.pdf", _protocol("in force", months))
    world.document(
        "data/clinic/recall_protocol_proposal.pdf", _protocol("proposal, not adopted", proposed_months), needed=False
    )

    # The register. The case's rule applies to `special`, and only seems to apply to `lookalike`.
    names = world.people(12)
    names.append(world.namesake(names[4]))  # a namesake shares only the first name
    outsiders = [_draw_patient(world, name, months, other_city) for name in names[:3]]
    own_patients = [_draw_patient(world, name, months, city) for name in names[3:]]
    special, lookalike = draw.sample(own_patients, 2)
    patients = sorted(outsiders + own_patients, key=lambda patient: patient.name.last)
    header = ["Patient", "Surgery", "Condition", "Age", "Last review", "Stable", "Contact by", "Recalled on"]
    register = world.table(BOOK, "Register", header, [_register_row(patient) for patient in patients])

    # What two of the cases add: a sheet of bookings, and a mail from the nurse.
    bookings = [
        [special.name, world.workday(6), "Review", "Booked"],
        [lookalike.name, world.workday(4), "Review", "Cancelled"],
    ]
    bookings += [[patient.name, world.workday(8), "Vaccination", "Booked"] for patient in draw.sample(patients, 3)]
    if case == "already booked":
        world.table(BOOK, "Bookings", ["Patient", "Date", "For", "Status"], draw.shuffled(bookings))
    hospital_review = _months_after(world.today.replace(day=draw.integer(1, 28)), -1)
    if case == "seen elsewhere":
        world.mail(
            nurse,
            "Hospital letters",
            f"The hospital did a full review of {special.name} on {day(hospital_review)}. "
            f"{lookalike.name} was invited too, but did not go.",
        )

    # The chat.
    days_ahead = draw.shuffled([draw.integer(14, 20), draw.integer(38, 48)])
    old, new = (world.today + timedelta(days=days) for days in days_ahead)
    horizon = world.revised(
        old,
        new,
        first=f"This batch of {matter} is that surgery's patients whose review is due by *{day(old)}* inclusive, "
        "overdue ones too.",
        then=f"The nurses have redone their rota, so {matter} should cover reviews due up to and including "
        f"*{day(new)}*.",
    )
    rules = {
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
    }
    world.say(rules[case])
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

    # The right answer.
    def due_dates(case: str | None) -> dict[Patient, date]:
        """Return the patients to recall with the day on which each is due, earliest first."""
        due = {}
        for patient in patients:
            if patient.surgery != city or (case == "already booked" and patient is special):
                continue
            last_review = hospital_review if case == "seen elsewhere" and patient is special else patient.reviewed
            due[patient] = _months_after(last_review, _interval(patient, months, case))
        return {patient: due[patient] for patient in sorted(due, key=due.__getitem__) if due[patient] <= horizon}

    recalled = due_dates(case)
    mailed = [patient for patient in recalled if patient.contact == "Email"]
    calls = [(patient.name, when) for patient, when in recalled.items() if patient.contact == "Phone"]
    call_dates = {when for _, when in calls}
    world.require(2 <= len(mailed) <= 5 and len(calls) >= 2)  # there are a few to reach in each way
    world.require(len(call_dates) == len(calls))  # no tie leaves the order of the calls open
    if case == "carer":
        world.require(special in mailed)  # or the carer would get nothing
    else:
        world.require(recalled != due_dates(case=None))  # the case's rule changes who is due, or when

    # The checks.
    checks: list[OfficeCheck] = []
    for patient in mailed:
        is_cared_for = case == "carer" and patient is special
        checks.append(_recall_check(patient, recalled[patient], carer if is_cared_for else None))
    stamps = {patients.index(patient): world.today for patient in mailed}
    checks += [
        Rows("the calls are listed", path, sheet=None, header=["Patient", "Due"], rows=calls, ordered=True),
        register.gets("the register is stamped", "Recalled on", stamps),
    ]
    return Job(request=f"[Please run|Go ahead with|Time to do] {matter}.", topic=matter, checks=checks)


def _protocol(status: str, months: dict[str, int]) -> list[Block]:
    return [
        Heading(f"Recall protocol ({status})"),
        Table([("Condition", "Months between reviews"), *months.items()]),
        "A review is due that many calendar months after the last one, on the same day of the month.",
    ]


def _draw_patient(world: World, name: Name, months: dict[str, int], surgery: str) -> Patient:
    """Draw a patient whose next review, by the protocol, is due between last month and three months from now."""
    draw = world.draw
    condition = draw.choice(CONDITIONS)
    day_this_month = world.today.replace(day=draw.integer(1, 28))  # a day that every month has
    due = _months_after(day_this_month, draw.integer(-1, 3))
    return Patient(
        name,
        condition,
        age=draw.choice([34, 47, 58, 66, 74, 75, 83]),
        reviewed=_months_after(due, -months[condition]),
        is_stable=draw.chance(0.75),
        contact=draw.choice(["Email", "Phone"]),
        surgery=surgery,
    )


def _register_row(patient: Patient) -> list[object]:
    stable = "Yes" if patient.is_stable else "No"
    return [
        patient.name,
        patient.surgery,
        patient.condition,
        patient.age,
        patient.reviewed,
        stable,
        patient.contact,
        None,
    ]


def _interval(patient: Patient, months: dict[str, int], case: str | None) -> int:
    """Return the months from the patient's last review to the next."""
    if case == "unstable" and not patient.is_stable:
        return 4
    if case == "elderly" and patient.age >= 75:
        return months[patient.condition] // 2
    return months[patient.condition]


def _months_after(start: date, count: int) -> date:
    years, month = divmod(start.month - 1 + count, 12)
    return date(start.year + years, month + 1, start.day)


def _recall_check(patient: Patient, due: date, carer: Name | None) -> Sent:
    """Return the check on a patient's mail. If it goes to a carer, it must also name the patient."""
    lines: dict[str, Item] = {"Patient": patient.name} if carer else {}
    lines["Review due"] = due
    letter = Content(
        lines,
        omits=[*CONDITIONS, "asthmatic", "diabetic", "hypertensive", "blood pressure"],
        allowed_words="review recall routine regular health book arrange make appointment contact surgery reminder "
        "remind overdue patient coming schedule visit practice",
    )
    return Sent(f"{patient.name} is recalled", [carer or patient.name], letter, subject="Your review")
