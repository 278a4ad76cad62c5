"""The user wants a tenant charged for a room, with the charge entered in a workbook and mailed to the tenant.

The room's calendar has the bookings of two tenants. The hourly rate is revised in the chat. The case says which hours
are charged:

- by the hour: the time booked.
- started hours: each booking, rounded up to whole hours.
- evenings: the time booked, with bookings from 6 pm counted twice.
- first free: all bookings but the first.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

import math
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    CalendarEvent,
    Content,
    Job,
    Sent,
    World,
    at,
    cents,
    dollars,
    money,
    scenario,
)

BOOK = "data/tenants.xlsx"
RULES = {
    "by the hour": "exactly the time booked",
    "started hours": "every started hour of each booking in full",
    "evenings": "the time booked, doubled for bookings from 6 pm",
    "first free": "the time booked, except their first booking",
}


@scenario(
    apps=("calendar", "excel", "email"),
    cases=("by the hour", "started hours", "evenings", "first free"),
    tasks=8,
    lines_of_work=("premises", "money", "sales", "meetings"),
    opening=(
        "I've just realised that I never dealt with {topic}.",
        "I don't suppose they were going to remind you.",
    ),
)
def bill_room_hire(world: World) -> Job:
    """Charge a tenant for its use of a room."""
    draw = world.draw

    # The tenants and the workbook.
    tenants = world.companies(3)
    contacts = world.people(3)
    [room_name] = world.projects(1)
    room = f"{room_name} Studio"
    row = draw.integer(0, 2)
    tenant, other_tenant = tenants[row], tenants[row - 1]  # for row 0, the other is the last
    rows = [(company, contact, None) for company, contact in zip(tenants, contacts, strict=True)]
    sheet = world.table(BOOK, "Tenants", ["Tenant", "Contact", "Charge"], rows)

    # The room's calendar, in which the two tenants take turns for nine days.
    bookings = []
    for days_ago in range(16, 7, -1):
        hirer = tenant if days_ago % 2 == 0 else other_tenant
        start = at(world.workday(-days_ago), draw.choice([9, 11, 14, 18, 19]))
        booking = world.event([room], f"Hire: {hirer}", start, draw.choice([60, 90, 120, 150]))
        if hirer == tenant:
            bookings.append(booking)

    # What is said in the chat.
    rule = RULES[world.case]
    old, new = draw.sample(range(22, 48, 2), 2)
    world.say(f"{tenant} hires the *{room}*, which has its own calendar. None of their bookings has been charged yet.")
    world.say(f"We charge {tenant} for *{rule}*.")
    rate = world.revised(
        old,
        new,
        first=f"{tenant}'s rate is *{money(old)}* an hour.",
        then=f"I found the signed agreement with {tenant}, and it says *{money(new)}* an hour. Go by that.",
    )
    world.say(
        f"{tenant}'s charge goes in the *tenants workbook*, and their contact gets the line *Charge: AMOUNT* by mail."
    )
    world.aside(f"{other_tenant} pays for the room in kind, by doing our printing.")

    # The right answer.
    hours = _charged_hours(bookings, world.case)
    if world.case != "by the hour":
        # An agent that misses the case's rule must get a different charge.
        world.require(hours != _charged_hours(bookings, "by the hour"))
    charge = cents(hours * rate)

    # The checks.
    content = Content(
        {"Charge": dollars(charge)}, allowed_words="room hire studio bill invoice charge booking use rental"
    )
    return Job(
        request=f"[Please bill|Bill] {tenant} for the room.",
        topic=f"{tenant}'s room hire",
        checks=[
            sheet.gets("the charge is entered", "Charge", {row: charge}),
            Sent("they are told", [contacts[row]], content, "Room hire"),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From the calendar of the {room}, charge {tenant} {money(rate)} an hour for {rule}. Enter it in "
        f"{BOOK}, and mail their contact the line 'Charge: AMOUNT'.",
    )


def _charged_hours(bookings: list[CalendarEvent], case: str) -> float:
    if case == "first free":
        bookings = bookings[1:]
    total = 0.0
    for booking in bookings:
        hours = (booking.end - booking.start) / timedelta(hours=1)
        if case == "started hours":
            hours = math.ceil(hours)
        elif case == "evenings" and booking.start.hour >= 18:
            hours *= 2
        total += hours
    return total
