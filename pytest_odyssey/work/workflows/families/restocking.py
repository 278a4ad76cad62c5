"""In these workflows a chart shows some items' stock. The scarcest is topped up to a figure, such as the median.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from collections.abc import Mapping

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.work.atoms.catalog import some_options, spelled_options
from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.level1 import ITEMS
from pytest_odyssey.work.workflows import Condition, Workflow, World, order_item, workflow
from pytest_odyssey.work.workflows.families.figures import STATISTICS, figure_of, is_defined, misread, rules_for
from pytest_odyssey.work.workflows.families.set_up import report_on
from pytest_odyssey.work.workflows.protocols import shipped

_LONGEST = 19


@workflow("retrieval", longest=_LONGEST, figure=("maximum",), item=tuple(ITEMS))
def extreme_restock(world: World, figure: str, item: str) -> Workflow:
    return _restock(world, figure, ITEMS[item])


@workflow("data-driven", longest=_LONGEST, figure=STATISTICS, item=tuple(ITEMS))
def statistic_restock(world: World, figure: str, item: str) -> Workflow:
    return _restock(world, figure, ITEMS[item])


def _restock(world: World, figure: str, scarcest: str) -> Workflow:
    protocol = shipped(world, "reports")
    tag = world.hashtag()
    counts = _draw_counts(world.draw, figure, protocol.terms)
    other_items = [item for item in ITEMS.values() if item != scarcest]
    items = [scarcest, *world.draw.sample(other_items, len(counts) - 1)]
    for item, count in world.draw.shuffled(zip(items, counts, strict=True)):
        _add_stock(world, item, count, tag)

    # The ticket has the options of every item, so as not to tell which is the scarcest.
    options = {item: some_options(world, item) for item in sorted(items)}
    lines = [f"{item}: {'; '.join(spelled_options(options[item])) or 'none'}" for item in options]
    facts = f"The figure is the {figure} of the counts. The options to order, by item:{bullets(lines)}"

    quantity = figure_of(counts, figure, protocol.terms) - min(counts)
    mistaken_quantity = figure_of(counts, figure, misread(protocol.terms)) - min(counts)
    order = order_item(world, scarcest, quantity, options[scarcest])
    if mistaken_quantity != quantity:
        order = order.missed_by(order_item(world, scarcest, mistaken_quantity, options[scarcest]))
    return Workflow(
        title="Restock the scarcest item",
        atoms=[
            report_on(world, "Stock by model", "hardware", Condition("comments", "contains", tag), group_by="model"),
            order.saying(f"{protocol.says(*rules_for(figure), 'restock')} {facts}"),
        ],
        ticket=f"Restock from the report tagged {tag}. {facts}",
        protocol=protocol,
    )


def _draw_counts(draw: Draw, figure: str, terms: Mapping[str, str]) -> list[int]:
    """Draw the stock of each item, the scarcest first. Misreading the protocol must change a statistic."""
    while True:
        fewest = draw.integer(1, 2)
        most = draw.integer(5, 7)
        further_items = draw.integer(2, 3)
        counts = [fewest, most] + [draw.integer(fewest + 1, most) for _ in range(further_items)]

        right = figure_of(counts, figure, terms)
        mistaken = figure_of(counts, figure, misread(terms))
        needs_an_order = right > fewest and mistaken > fewest
        is_guessable = figure in STATISTICS and right == mistaken
        if needs_an_order and not is_guessable and is_defined(counts, figure):
            return counts


def _add_stock(world: World, item: str, count: int, tag: str) -> None:
    """Add this many hardware assets of an item, and a model for them if there is none."""
    category = "Computer" if "Laptop" in item or "MacBook" in item else "Mobile Device"
    known_models = world.database.rows("model", name=item)
    model = known_models[0] if known_models else world.invent("model", name=item, category=category)
    for _ in range(count):
        world.invent(
            "hardware",
            model=model["id"],
            model_category=category,
            state="In stock",
            assigned_to=None,
            comments=f"Counted in the stocktake {tag}",
        )
