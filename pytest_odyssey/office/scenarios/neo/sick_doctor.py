"""A sick doctor's six patients are rebooked with two colleagues, the most urgent first.

The user names both colleagues, and later replaces the second. Each patient takes the earliest gap that either has. The
agent moves the appointments between the calendars, and mails each patient.

Cases:
- routine waits: routine patients are not seen on the sick day itself.
- children: patients born in 2010 or later go to one particular doctor.
- not earlier: nobody is seen before their original time.
- three each: neither doctor takes more than three.
- oldest: among patients of equal urgency, the oldest is placed first.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import (
    AnyOf,
    Booked,
    CalendarEvent,
    Content,
    Job,
    Name,
    OfficeCheck,
    Quantity,
    Sent,
    Unbooked,
    World,
    at,
    scenario,
    workdays_after,
)

URGENCY = ("Urgent", "Soon", "Routine")
APPOINTMENT_HOURS = (9, 10, 11, 13, 14, 15)
SURGERY_HOURS = ((9, 12), (13, 17))


@dataclass(frozen=True)
class Visit:
    """A visit is a patient's appointment with the sick doctor."""

    patient: Name
    urgency: str
    born: int
    event: CalendarEvent

    @property
    def minutes(self) -> int:
        return (self.event.end - self.event.start).seconds // 60


@dataclass(frozen=True)
class Rebooking:
    """A rebooking is the new slot of a visit."""

    doctor: Name
    start: datetime
    end: datetime

    def clashes_with(self, other: "Rebooking") -> bool:
        return self.doctor == other.doctor and self.start < other.end and other.start < self.end


@scenario(
    apps=("calendar", "excel", "email"),
    cases=("routine waits", "children", "not earlier", "three each", "oldest"),
    lines_of_work=("clinic", "meetings"),
    opening=(
        "We're going to have to do something about {topic}.",
        "All right. I'd like nobody to be left without an appointment.",
    ),
)
def sick_doctor(world: World) -> Job:
    """Share a day's patients between two colleagues, the most urgent first."""
    draw = world.draw
    case = world.case
    # `partner` covers in any event. The second covering doctor is `old` at first, and `new` after the revision.
    sick, partner, old, new, nurse = world.people(5)
    matter = f"Dr {sick.last}'s patients"
    sick_day = world.workday(draw.integer(1, 3))
    next_day = workdays_after(sick_day, 1)

    # The sick doctor's calendar: six patients to move, and a meeting and two of the next day's patients to leave.
    patients = world.people(8)
    to_move = patients[:6]
    to_leave = patients[6:]
    visits = []
    for who, hour, urgency in zip(to_move, APPOINTMENT_HOURS, draw.shuffled(URGENCY * 2), strict=True):
        event = world.event([sick], who, at(sick_day, hour), minutes=draw.choice([30, 30, 60]))
        is_child = draw.chance(0.3)
        born = draw.integer(2013, 2021) if is_child else draw.integer(1940, 1998)
        visits.append(Visit(who, urgency, born, event))
    world.event([sick], "Practice meeting", at(sick_day, 16), minutes=60)
    for who, hour in zip(to_leave, (9, 11), strict=True):
        world.event([sick], who, at(next_day, hour), minutes=30)

    # The triage list, and the colleagues' calendars.
    rows = [[visit.patient, visit.born, visit.urgency] for visit in visits]
    for who in [*to_leave, world.namesake(patients[0])]:  # a namesake shares only the first name
        rows.append([who, draw.integer(1950, 2000), draw.choice(URGENCY)])
    world.table(
        "data/clinic/triage.xlsx",
        "Patients",
        ["Patient", "Year of birth", "Urgency"],
        draw.shuffled(rows),
        title="Triage list",
    )
    for doctor in (partner, old, new):
        for surgery_day in (sick_day, next_day):
            for hour in draw.sample(APPOINTMENT_HOURS, 3):
                title = draw.choice(["Consultations", "Home visit", "Minor surgery", "Phone clinic"])
                world.event([doctor], title, at(surgery_day, hour), draw.choice([30, 60, 60]), needed=doctor != old)

    # The chat.
    world.say(
        f"Dr *{sick}* is signed off sick for *<{sick_day}>*, just that day. Take that day's patients out of "
        "the doctor's calendar and leave the rest."
    )
    second_doctor = world.revised(
        old,
        new,
        first=f"Drs *{partner}* and *{old}* are covering {matter}.",
        then=f"Dr {old.last} can't help with {matter} after all. Dr *{new}* steps in.",
    )
    within = "*oldest patient first*" if case == "oldest" else "*in their original order*"
    world.say(f"Rebook {matter} by the triage list: *urgent, then soon, then routine*, and within each group {within}.")
    world.say(
        f"Each of {matter} gets the *earliest gap* either covering doctor has, from the sick day on. If both have it, "
        f"Dr *{partner.last}* takes it."
    )
    world.say(
        f"New slots for {matter} start on the hour or half hour, keep their length, and fit within *9 to 12 or 1 to 5*."
    )
    rules = {
        "routine waits": (
            f"The *routine* ones among {matter} mustn't take up the sick day. Start looking on the *next working day* "
            "for them."
        ),
        "children": f"Any of {matter} born in *2010 or later* must go to Dr *{partner.last}*, who does paediatrics.",
        "not earlier": (
            f"Don't give any of {matter} a slot that starts *before their original one*. People have arranged time off."
        ),
        "three each": f"Neither covering doctor is to get more than *three* of {matter}.",
        "oldest": f"Go by *year of birth* in the triage list to see which of {matter} is older.",
    }
    world.say(rules[case])
    world.say(f"Put {matter} in the *new doctor's calendar*, with the patient's full name as the title.")
    world.say(
        f"Mail each of {matter} who is rebooked their new slot: *Date: DATE*, *Time: START* and *Doctor: NAME*. Name "
        "no other patient."
    )
    world.aside(f"When {nurse}, the nurse, is away we just cancel the blood tests and let people ring back.")

    # The right answer.
    doctors = [partner, second_doctor]
    slots = _rebook(world, visits, doctors, sick_day, case)
    world.require(slots != _rebook(world, visits, doctors, sick_day, case=None))  # the case's rule changes a slot
    world.require(len({visit.born for visit in visits}) == len(visits))  # no two patients tie on age
    world.require({slot.doctor for slot in slots.values()} == set(doctors))  # it matters who the second doctor is

    # The checks.
    checks: list[OfficeCheck] = []
    for visit in visits:
        slot = slots[visit.patient]
        letter = Content(
            {"Date": slot.start.date(), "Time": slot.start.time(), "Doctor": AnyOf((slot.doctor, slot.doctor.last))},
            # As plain text, so that only a full name counts as naming another patient.
            omits=[str(who) for who in patients if who != visit.patient],
            allowed_extras=[slot.end.time(), Quantity(visit.minutes, "minute")],
            allowed_words="appointment rebook rebooked rebooking reschedule rescheduled move moved change slot visit "
            "start from practice surgery replacement different cover covering",
        )
        checks += [
            Unbooked(f"{visit.patient}'s old slot is gone", [sick], visit.event),
            Booked(f"{visit.patient} is rebooked", [slot.doctor], visit.patient.in_full, slot.start, visit.minutes),
            Sent(f"{visit.patient} is told", [visit.patient], letter, subject="Your appointment"),
        ]
    return Job(request=f"[Please rebook|Go ahead and move|Time to rebook] {matter}.", topic=matter, checks=checks)


def _rebook(
    world: World, visits: list[Visit], doctors: list[Name], sick_day: date, case: str | None
) -> dict[Name, Rebooking]:
    """Return each patient's new slot. The first of the doctors is preferred, and is the one who sees children."""
    queue = list(visits)
    if case == "oldest":
        queue.sort(key=lambda visit: visit.born)
    queue.sort(key=lambda visit: URGENCY.index(visit.urgency))

    slots: dict[Name, Rebooking] = {}
    for visit in queue:
        able = doctors
        earliest = at(sick_day, 9)
        if case == "children" and visit.born >= 2010:
            able = doctors[:1]
        elif case == "three each":
            patients_taken = Counter(slot.doctor for slot in slots.values())
            able = [doctor for doctor in doctors if patients_taken[doctor] < 3]
        elif case == "routine waits" and visit.urgency == "Routine":
            earliest = at(workdays_after(sick_day, 1), 9)
        elif case == "not earlier":
            earliest = visit.event.start
        starts = [start for start in _surgery_starts(sick_day, visit.minutes) if start >= earliest]
        slots[visit.patient] = _first_gap(world, able, starts, visit.minutes, taken=list(slots.values()))
    return slots


def _surgery_starts(first_day: date, minutes: int) -> list[datetime]:
    """Return every half hour, over three working days, at which a visit of this length fits in surgery hours."""
    starts = []
    for offset in range(3):
        when = workdays_after(first_day, offset)
        for opens, closes in SURGERY_HOURS:
            start = at(when, opens)
            while start + timedelta(minutes=minutes) <= at(when, closes):
                starts.append(start)
                start += timedelta(minutes=30)
    return starts


def _first_gap(
    world: World, doctors: list[Name], starts: list[datetime], minutes: int, taken: list[Rebooking]
) -> Rebooking:
    for start in starts:
        for doctor in doctors:
            slot = Rebooking(doctor, start, start + timedelta(minutes=minutes))
            if world.is_free([doctor], start, minutes) and not any(slot.clashes_with(other) for other in taken):
                return slot
    raise AssertionError("the third day's calendars are empty, so there is always a gap")
