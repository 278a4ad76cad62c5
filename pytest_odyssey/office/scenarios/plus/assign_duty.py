"""The user wants someone booked to mind a showroom, and told by mail.

The duty goes to the first in line who is free. The day is revised in the chat, and on the new day the first in line
is busy. The case says how the staff are lined up:

- fewest turns: by the number of turns that they have had.
- longest ago: by the date of their last turn.
- most trained: by their hours of training.
- nearest: by how far away they live.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

from pytest_odyssey.office.authoring import Booked, Content, Job, Name, Sent, World, at, clock, day, scenario

STAFF = "data/duty_record.xlsx"


@scenario(
    apps=("excel", "calendar", "email"),
    cases=("fewest turns", "longest ago", "most trained", "nearest"),
    tasks=8,
    lines_of_work=("staff", "sales", "premises"),
    opening=(
        "Nobody ever volunteers for {topic}.",
        "Then somebody will have to be volunteered.",
    ),
)
def assign_duty(world: World) -> Job:
    """Give a duty to the first in line who is free, and tell them."""
    draw = world.draw

    # The people and their record.
    city, other_city = world.cities(2)
    people = world.people(5)

    def distinct_figures(low: int, high: int) -> dict[Name, int]:
        return dict(zip(people, draw.sample(range(low, high), len(people)), strict=True))

    turns = distinct_figures(1, 12)
    days_since_turn = distinct_figures(10, 90)
    training_hours = distinct_figures(4, 40)
    miles = distinct_figures(2, 30)
    rows = [
        (person, turns[person], world.workday(-days_since_turn[person]), training_hours[person], miles[person])
        for person in people
    ]
    world.table(STAFF, "Staff", ["Name", "Turns", "Last turn", "Training hours", "Miles away"], rows)

    # The case's rule, and the line in which it puts the staff.
    if world.case == "fewest turns":
        rule = "has had the fewest turns"
        queue = sorted(people, key=lambda person: turns[person])
    elif world.case == "longest ago":
        rule = "had their last turn longest ago"
        queue = sorted(people, key=lambda person: days_since_turn[person], reverse=True)
    elif world.case == "most trained":
        rule = "has the most training hours"
        queue = sorted(people, key=lambda person: training_hours[person], reverse=True)
    else:
        rule = "lives nearest"
        queue = sorted(people, key=lambda person: miles[person])

    # The calendars. On the new day the first in line has a clash, and the second is free just in time.
    old, new = draw.sample([world.workday(count) for count in range(3, 9)], 2)
    hour = draw.integer(13, 15)
    world.event([queue[0]], "Customer call", at(new, hour + 1), 45)
    world.event([queue[1]], "Team lunch", at(new, hour - 1), 60)

    # What is said in the chat.
    when = world.revised(
        old,
        new,
        first=f"Someone has to mind the {city} showroom on *<{old}>*.",
        then=f"The day that the {city} showroom needs minding has become *<{new}>*.",
    )
    world.say(
        f"Minding the {city} showroom means *two hours from {hour - 12} pm*, booked as *Showroom duty* for that person."
    )
    world.say(f"Of the staff in the duty record who are free then, the {city} showroom goes to whoever *{rule}*.")
    world.say(
        f"Mail whoever gets the {city} showroom the lines *Date: DATE* and *Time: START*. I'll update the record "
        "myself."
    )
    world.aside(f"The {other_city} showroom has a receptionist, lucky them.")

    # The right answer.
    start = at(when, hour)
    free_people = [person for person in queue if world.is_free([person], start, 120)]
    on_duty = free_people[0]

    # The checks.
    content = Content(
        {"Date": when, "Time": start.time()},
        allowed_extras=[at(when, hour + 2).time()],
        misleading=["reception"],
        allowed_words="showroom duty mind minding cover covering assign assigned assignment down turn shift booked "
        "calendar start from free next",
    )
    return Job(
        request=f"[Please find|Find] someone for the {city} showroom.",
        topic=f"the {city} showroom",
        checks=[
            Booked("the duty is booked", [on_duty], "Showroom duty", start, 120),
            Sent("they are told", [on_duty], content, "Showroom"),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Of the staff in {STAFF} who are free on {day(when)} for two hours from {clock(start)}, take whoever "
        f"{rule}. Book 'Showroom duty' in their calendar, and mail them the lines 'Date: DATE' and 'Time: START'. "
        "Leave the record as it is.",
    )
