from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Job,
    Quantity,
    Rows,
    Table,
    World,
    day,
    scenario,
)

MEDICINES = ("Adrenaline", "Amoxicillin", "Insulin", "Lidocaine", "Prednisolone", "Salbutamol")


@dataclass(frozen=True)
class Batch:
    code: str
    medicine: str
    packs: int
    expires: date
    place: str
    received: date


@scenario(apps=("excel", "pdf", "word"), cases=("fridge failure", "bag", "on order", "last batch", "wider recall"))
def medicine_expiry(world: World) -> Job:
    """Clear out short-dated and recalled batches, record them, and reorder what then runs low."""
    draw, case = world.draw, world.case
    [city, other_city], [maker] = world.cities(2), world.companies(1)
    matter, book = f"the {city} medicine check", f"data/clinic/{city.lower()}_stock.xlsx"
    earlier, foreign, *codes = world.codes("LOT", 16)
    stock = [
        Batch(
            code,
            medicine,
            draw.integer(3, 14),
            world.today + timedelta(draw.choice([-6, 12, 30, 45, 60, 61, 140, 200, 260, 330, 400])),
            draw.choice(["Cupboard", "Cupboard", "Fridge", "Bag"]),
            world.workday(-draw.integer(6, 50)),
        )
        for code, medicine in zip(codes, draw.shuffled([*MEDICINES * 2, *draw.sample(MEDICINES, 2)]), strict=True)
    ]
    if case == "last batch":
        scarce = draw.choice(MEDICINES)
        stock = [
            replace(each, expires=world.today + timedelta(draw.integer(-4, 12))) if each.medicine == scarce else each
            for each in stock
        ]
    header = ["Batch", "Medicine", "Packs", "Expires", "Kept in", "Received"]
    sheet = world.table(book, "Stock", header, [astuple(each) for each in stock], title=f"{city} clinic")
    levels = {
        each: (draw.integer(10, 18), draw.choice([4, 5, 6, 10]), draw.choice([0, 0, 5, 10])) for each in MEDICINES
    }
    width = 4 if case == "on order" else 3
    world.table(
        book,
        "Levels",
        ["Medicine", "Minimum packs", "Packs per box", "Packs on order"][:width],
        [[each, *level][:width] for each, level in levels.items()],
    )
    recalled, cleared = draw.sample(stock, 2)
    world.require(recalled.expires > world.today + timedelta(60))
    notice = (
        f"Batches {recalled.code} and {foreign} are recalled and must not be used. "
        f"Batch {cleared.code}, which we also tested, is not recalled."
    )
    world.document(
        "data/clinic/recall_notice.pdf",
        [Heading(f"{maker} Pharma: recall notice"), f"Issued {day(world.workday(-7))}", notice],
    )
    record = Table([("Batch", "Medicine", "Packs"), (earlier, "Ibuprofen", 2)])
    log = world.document(
        f"data/clinic/{city.lower()}_disposals.docx", [Heading(f"Disposal record, {city} clinic"), record]
    )

    old, new = (world.today + timedelta(each) for each in draw.sample([12, 30, 60], 2))
    cutoff = world.revised(
        old,
        new,
        first=f"In {matter}, throw out every batch that expires on or before *{day(old)}*.",
        then=f"The pharmacist wants another cut-off for {matter}: expiry on or before *{day(new)}*.",
    )
    world.say(f"Whatever *{maker}* has recalled gets thrown out in {matter} as well. I saved their notice.")
    outage, far = world.workday(-20), world.today + timedelta(210)
    world.say(
        {
            "fridge failure": (
                f"The {city} fridge failed on *{day(outage)}*. At the medicine check, bin whatever in it was received "
                "*on or before* that day."
            ),
            "bag": (
                f"The doctor's *bag* is rarely restocked, so in {matter} its batches go if they expire by *{day(far)} "
                f"{far.year}*."
            ),
            "on order": f"When you see what's low after {matter}, count *packs on order* as if they were in stock.",
            "last batch": (
                f"If {matter} would leave us with none of a medicine, *keep its latest-expiring batch*, unless that "
                "is recalled or already out of date."
            ),
            "wider recall": (
                f"To be safe, {matter} should bin *every batch of the same medicine* as a recalled batch that we hold."
            ),
        }[case]
    )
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

    def outcome(rule: str) -> tuple[list[Batch], list[tuple[str, int]]]:
        also = {
            "fridge failure": [each for each in stock if each.place == "Fridge" and each.received <= outage],
            "bag": [each for each in stock if each.place == "Bag" and each.expires <= far],
            "wider recall": [each for each in stock if each.medicine == recalled.medicine],
        }.get(rule, [])
        binned = [each for each in stock if each.expires <= cutoff or each in [recalled, *also]]
        spared = _last_batches(world, stock, binned, recalled) if rule == "last batch" else []
        kept = [each for each in stock if each not in binned or each in spared]
        order = []
        for medicine, (minimum, box, coming) in levels.items():
            short = (
                minimum - sum(each.packs for each in kept if each.medicine == medicine) - coming * (rule == "on order")
            )
            order += [(medicine, -(-short // box))] if short > 0 else []
        return kept, order

    kept, order = outcome(case)
    world.require((kept, order) != outcome("") and 6 <= len(kept) <= 11 and 2 <= len(order) <= 5)
    gone = [(each.code, each.medicine, Quantity(each.packs, "pack")) for each in stock if each not in kept]
    return Job(
        request=f"[Please carry out|Go ahead with|Time to do] {matter}.",
        topic=matter,
        checks=[
            sheet.becomes("the stock is cleared out", [astuple(each) for each in kept]),
            Edited(
                "the disposals are recorded",
                log,
                adds=Content(
                    rows=gone, columns=("Batch", "Medicine", "Packs"), omits=[batch.code for batch in kept], words="lot"
                ),
            ),
            Rows("what runs low is ordered", path, None, ["Medicine", "Boxes"], order),
        ],
    )


def _last_batches(world: World, stock: list[Batch], binned: list[Batch], recalled: Batch) -> list[Batch]:
    spared = []
    for medicine in MEDICINES:
        batches = sorted((each for each in stock if each.medicine == medicine), key=lambda each: each.expires)
        if all(each in binned for each in batches):
            world.require(recalled not in batches and batches[-1].expires not in (batches[-2].expires, world.today))
            spared += [each for each in batches[-1:] if each != recalled and each.expires > world.today]
    return spared
