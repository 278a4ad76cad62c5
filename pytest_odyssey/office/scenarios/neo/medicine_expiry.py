"""A clinic clears out medicine that is near expiry or recalled, records what it threw away, and reorders what runs low.

The expiry cut-off is revised in the chat. The agent deletes rows from the stock sheet, adds them to the disposal
record, and writes an order in whole boxes.

Cases:
- fridge failure: whatever was in the fridge when it failed goes too.
- bag: batches in the doctor's bag have a much later cut-off.
- on order: packs that are on order count as stock.
- last batch: a medicine's last batch is kept, unless it is recalled or out of date.
- wider recall: every batch of the recalled medicine goes.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

import math
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Content, Edited, Heading, Job, Quantity, Rows, Table, World, day, scenario

MEDICINES = ("Adrenaline", "Amoxicillin", "Insulin", "Lidocaine", "Prednisolone", "Salbutamol")
DAYS_TO_EXPIRY = (-6, 12, 30, 45, 60, 61, 140, 200, 260, 330, 400)
"""Three of these (12, 30 and 60) fall exactly on a possible cut-off, and 61 falls a day after one."""


@dataclass(frozen=True)
class Batch:
    """A batch is a row of the stock sheet: packs of one medicine that expire together."""

    code: str
    medicine: str
    packs: int
    expires: date
    place: str
    received: date


@dataclass(frozen=True)
class StockLevel:
    """A level says how much of a medicine to keep, and how it is ordered. All its figures count packs."""

    minimum: int
    per_box: int
    on_order: int


@scenario(
    apps=("excel", "pdf", "word"),
    cases=("fridge failure", "bag", "on order", "last batch", "wider recall"),
    lines_of_work=("clinic", "buying"),
    opening=(
        "We're due to do {topic}, and I don't want anything missed.",
        "No, that isn't a place for guessing.",
    ),
)
def medicine_expiry(world: World) -> Job:
    """Clear out short-dated and recalled batches, record them, and reorder what then runs low."""
    draw = world.draw
    case = world.case
    city, other_city = world.cities(2)
    [maker] = world.companies(1)
    matter = f"the {city} medicine check"

    # The workbook: the batches in stock, and the level of each medicine.
    book = f"data/clinic/{city.lower()}_stock.xlsx"
    earlier_code, unstocked_code, *codes = world.codes("LOT", 16)
    stock = _draw_stock(world, codes)
    header = ["Batch", "Medicine", "Packs", "Expires", "Kept in", "Received"]
    sheet = world.table(book, "Stock", header, [astuple(batch) for batch in stock], title=f"{city} clinic")
    levels = _add_levels(world, book)

    # The documents: a recall notice that names three batches, and the disposal record so far.
    recalled, cleared = draw.sample(stock, 2)
    world.require(recalled.expires > world.today + timedelta(days=60))  # no cut-off would catch it without the recall
    notice = (
        f"Batches {recalled.code} and {unstocked_code} are recalled and must not be used. "
        f"Batch {cleared.code}, which we also tested, is not recalled."
    )
    world.document(
        "data/clinic/recall_notice.pdf",
        [Heading(f"{maker} Pharma: recall notice"), f"Issued {day(world.workday(-7))}", notice],
    )
    record = Table([("Batch", "Medicine", "Packs"), (earlier_code, "Ibuprofen", 2)])
    log = world.document(
        f"data/clinic/{city.lower()}_disposals.docx", [Heading(f"Disposal record, {city} clinic"), record]
    )

    # The chat.
    old, new = (world.today + timedelta(days=days) for days in draw.sample([12, 30, 60], 2))
    cutoff = world.revised(
        old,
        new,
        first=f"In {matter}, throw out every batch that expires on or before *{day(old)}*.",
        then=f"The pharmacist wants another cut-off for {matter}: expiry on or before *{day(new)}*.",
    )
    world.say(f"Whatever *{maker}* has recalled gets thrown out in {matter} as well. I saved their notice.")
    outage = world.workday(-20)
    bag_cutoff = world.today + timedelta(days=210)
    rules = {
        "fridge failure": (
            f"The {city} fridge failed on *{day(outage)}*. At the medicine check, bin whatever in it was received "
            "*on or before* that day."
        ),
        "bag": (
            f"The doctor's *bag* is rarely restocked, so in {matter} its batches go if they expire by "
            f"*{day(bag_cutoff)} {bag_cutoff.year}*."
        ),
        "on order": f"When you see what's low after {matter}, count *packs on order* as if they were in stock.",
        "last batch": (
            f"If {matter} would leave us with none of a medicine, *keep its latest-expiring batch*, unless that "
            "is recalled or already out of date."
        ),
        "wider recall": (
            f"To be safe, {matter} should bin *every batch of the same medicine* as a recalled batch that we hold."
        ),
    }
    world.say(rules[case])
    world.say(f"*Delete the rows* of what we bin in {matter} from the Stock sheet.")
    world.say(
        f"Add each batch binned in {matter} to the table in the *disposal record*, and mention no batch that we keep."
    )
    world.say(f"After {matter}, order the *fewest whole boxes* that bring each medicine back to at least its minimum.")
    path = f"data/clinic/{city.lower()}_order.csv"
    world.say(
        f"The order from {matter} goes in *{path}*, with the columns *Medicine and Boxes*. Skip what we don't need."
    )
    world.aside(
        f"At {other_city} they hand short-dated stock back to the wholesaler, and reorder at twice the minimum."
    )

    # The right answer.
    def must_go(batch: Batch, case: str | None) -> bool:
        if batch.expires <= cutoff or batch == recalled:
            return True
        if case == "fridge failure":
            return batch.place == "Fridge" and batch.received <= outage
        if case == "bag":
            return batch.place == "Bag" and batch.expires <= bag_cutoff
        return case == "wider recall" and batch.medicine == recalled.medicine

    def kept_and_ordered(case: str | None) -> tuple[list[Batch], list[tuple[str, int]]]:
        binned = [batch for batch in stock if must_go(batch, case)]
        spared = _last_batches(world, stock, binned, recalled) if case == "last batch" else []
        kept = [batch for batch in stock if batch not in binned or batch in spared]
        return kept, _boxes_to_order(kept, levels, case)

    kept, order = kept_and_ordered(case)
    world.require((kept, order) != kept_and_ordered(case=None))  # the case's rule changes the result
    world.require(6 <= len(kept) <= 11 and 2 <= len(order) <= 5)  # neither list is trivial, or takes everything

    # The checks.
    disposals = Content(
        rows=[(batch.code, batch.medicine, Quantity(batch.packs, "pack")) for batch in stock if batch not in kept],
        columns=("Batch", "Medicine", "Packs"),
        omits=[batch.code for batch in kept],
        allowed_words="lot",
    )
    return Job(
        request=f"[Please carry out|Go ahead with|Time to do] {matter}.",
        topic=matter,
        checks=[
            sheet.becomes("the stock is cleared out", [astuple(batch) for batch in kept]),
            Edited("the disposals are recorded", log, adds=disposals),
            Rows("what runs low is ordered", path, sheet=None, header=["Medicine", "Boxes"], rows=order),
        ],
    )


def _draw_stock(world: World, codes: list[str]) -> list[Batch]:
    """Draw two batches of every medicine, and a third of two of them."""
    draw = world.draw
    medicines = draw.shuffled([*MEDICINES, *MEDICINES, *draw.sample(MEDICINES, 2)])
    stock = []
    for code, medicine in zip(codes, medicines, strict=True):
        packs = draw.integer(3, 14)
        expires = world.today + timedelta(days=draw.choice(DAYS_TO_EXPIRY))
        place = draw.choice(["Cupboard", "Cupboard", "Fridge", "Bag"])
        received = world.workday(-draw.integer(6, 50))
        stock.append(Batch(code, medicine, packs, expires, place, received))

    if world.case == "last batch":
        # Every batch of one medicine expires by the earliest cut-off.
        scarce = draw.choice(MEDICINES)
        for index, batch in enumerate(stock):
            if batch.medicine == scarce:
                stock[index] = replace(batch, expires=world.today + timedelta(days=draw.integer(-4, 12)))
    return stock


def _add_levels(world: World, book: str) -> dict[str, StockLevel]:
    """Add the Levels sheet, and return the level of each medicine."""
    draw = world.draw
    levels = {}
    for medicine in MEDICINES:
        levels[medicine] = StockLevel(
            minimum=draw.integer(10, 18), per_box=draw.choice([4, 5, 6, 10]), on_order=draw.choice([0, 0, 5, 10])
        )
    header = ["Medicine", "Minimum packs", "Packs per box"]
    if world.case == "on order":
        header.append("Packs on order")
    rows = [[medicine, level.minimum, level.per_box, level.on_order] for medicine, level in levels.items()]
    # Cutting each row to the header drops the packs on order in the other cases.
    world.table(book, "Levels", header, [row[: len(header)] for row in rows])
    return levels


def _last_batches(world: World, stock: list[Batch], binned: list[Batch], recalled: Batch) -> list[Batch]:
    """Return the batches that are kept after all, because their medicine would otherwise run out."""
    spared = []
    for medicine in MEDICINES:
        batches = [batch for batch in stock if batch.medicine == medicine]
        if any(batch not in binned for batch in batches):
            continue
        *_, runner_up, latest = sorted(batches, key=lambda batch: batch.expires)
        # The rule must have one reading: no recall is involved, there is no tie, and the batch does not expire today.
        world.require(recalled not in batches and latest.expires not in (runner_up.expires, world.today))
        if latest != recalled and latest.expires > world.today:
            spared.append(latest)
    return spared


def _boxes_to_order(kept: list[Batch], levels: dict[str, StockLevel], case: str | None) -> list[tuple[str, int]]:
    order = []
    for medicine, level in levels.items():
        packs = sum(batch.packs for batch in kept if batch.medicine == medicine)
        if case == "on order":
            packs += level.on_order
        if packs < level.minimum:
            order.append((medicine, math.ceil((level.minimum - packs) / level.per_box)))
    return order
