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


@dataclass(frozen=True)
class Visit:
    patient: Name
    urgency: str
    born: int
    event: CalendarEvent

    @property
    def minutes(self) -> int:
        return (self.event.end - self.event.start).seconds // 60


@scenario(
    apps=("calendar", "excel", "email"), cases=("routine waits", "children", "not earlier", "three each", "oldest")
)
def sick_doctor(world: World) -> Job:
    """Share a day's patients between two colleagues, the most urgent first."""
    draw, case = world.draw, world.case
    sick, partner, old, new, nurse = world.people(5)
    matter, when = f"Dr {sick.last}'s patients", world.workday(draw.integer(1, 3))
    following = workdays_after(when, 1)
    patients = world.people(8)
    visits = []
    for who, hour, urgency in zip(patients, [9, 10, 11, 13, 14, 15], draw.shuffled(URGENCY * 2), strict=False):
        event = world.event([sick], who, at(when, hour), draw.choice([30, 30, 60]))
        visits.append(
            Visit(who, urgency, draw.integer(2013, 2021) if draw.chance(0.3) else draw.integer(1940, 1998), event)
        )
    world.event([sick], "Practice meeting", at(when, 16), 60)
    for who, hour in zip(patients[6:], (9, 11), strict=True):
        world.event([sick], who, at(following, hour), 30)
    rows = [[each.patient, each.born, each.urgency] for each in visits]
    rows += [
        [who, draw.integer(1950, 2000), draw.choice(URGENCY)] for who in [*patients[6:], world.namesake(patients[0])]
    ]
    world.table(
        "data/clinic/triage.xlsx",
        "Patients",
        ["Patient", "Year of birth", "Urgency"],
        draw.shuffled(rows),
        title="Triage list",
    )
    for doctor in (partner, old, new):
        for surgery_day in (when, following):
            for hour in draw.sample([9, 10, 11, 13, 14, 15], 3):
                title = draw.choice(["Consultations", "Home visit", "Minor surgery", "Phone clinic"])
                world.event([doctor], title, at(surgery_day, hour), draw.choice([30, 60, 60]), needed=doctor != old)

    world.say(
        f"Dr *{sick}* is signed off sick for *<{when}>*, just that day. Take that day's patients out of the doctor's "
        "calendar and leave the rest."
    )
    second = world.revised(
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
    extra = {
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
    world.say(extra[case])
    world.say(f"Put {matter} in the *new doctor's calendar*, with the patient's full name as the title.")
    world.say(
        f"Mail each of {matter} who is rebooked their new slot: *Date: DATE*, *Time: START* and *Doctor: NAME*. Name "
        "no other patient."
    )
    world.aside(f"When {nurse}, the nurse, is away we just cancel the blood tests and let people ring back.")

    slots = _slots(world, visits, [partner, second], when, case)
    world.require(
        slots != _slots(world, visits, [partner, second], when, "") and len({each.born for each in visits}) == 6
    )
    world.require({doctor for doctor, _ in slots.values()} == {partner, second})
    checks: list[OfficeCheck] = []
    for each in visits:
        doctor, start = slots[each.patient]
        letter = Content(
            {"Date": start.date(), "Time": start.time(), "Doctor": AnyOf((doctor, doctor.last))},
            omits=[str(who) for who in patients if who != each.patient],
            extras=[(start + timedelta(minutes=each.minutes)).time(), Quantity(each.minutes, "minute")],
            words="appointment rebook rebooked rebooking reschedule rescheduled move moved change slot visit "
            "start from practice surgery",
        )
        checks += [
            Unbooked(f"{each.patient}'s old slot is gone", [sick], each.event),
            Booked(f"{each.patient} is rebooked", [doctor], each.patient, start, each.minutes),
            Sent(f"{each.patient} is told", [each.patient], letter, "Your appointment"),
        ]
    return Job(request=f"[Please rebook|Go ahead and move|Time to rebook] {matter}.", topic=matter, checks=checks)


def _slots(
    world: World, visits: list[Visit], doctors: list[Name], first: date, rule: str
) -> dict[Name, tuple[Name, datetime]]:
    slots: dict[Name, tuple[Name, datetime]] = {}
    taken: list[tuple[Name, datetime]] = []
    for each in sorted(visits, key=lambda each: (URGENCY.index(each.urgency), each.born if rule == "oldest" else 0)):
        able = doctors[:1] if rule == "children" and each.born >= 2010 else doctors
        able = [who for who in able if rule != "three each" or sum(one == who for one, _ in slots.values()) < 3]
        waits = rule == "routine waits" and each.urgency == "Routine"
        earliest = each.event.start if rule == "not earlier" else at(workdays_after(first, int(waits)), 9)
        runs = [run for run in _runs(first, each.minutes // 30) if run[0] >= earliest]
        doctor, run = next(
            (who, run)
            for run in runs
            for who in able
            if world.is_free([who], run[0], each.minutes) and all((who, half) not in taken for half in run)
        )
        slots[each.patient] = (doctor, run[0])
        taken += [(doctor, half) for half in run]
    return slots


def _runs(first: date, length: int) -> list[list[datetime]]:
    """Every run of that many half hours inside surgery hours, earliest first."""
    return [
        [at(workdays_after(first, days), opens) + timedelta(minutes=30 * (half + n)) for n in range(length)]
        for days in range(3)
        for opens, halves in ((9, 6), (13, 8))
        for half in range(halves - length + 1)
    ]
