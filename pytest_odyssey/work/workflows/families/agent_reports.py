"""In these workflows a chart counts the incidents of each support agent, and something is done for some of them.

The agents who qualify are those at or beyond a figure, such as the minimum or the median of the counts. Throughout this
module, an agent is a user of the service desk, and not the program that is being tested.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.atoms.forms import create_for
from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.query import any_of
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows import Atom, Condition, Workflow, World, chain, filter_list, workflow
from pytest_odyssey.work.workflows.families.figures import STATISTICS, figure_of, is_defined, misread, rules_for
from pytest_odyssey.work.workflows.families.set_up import report_on, some_complaints
from pytest_odyssey.work.workflows.protocols import ShippedProtocol, shipped

_TABLES_TO_CREATE_IN = ("incident", "problem")
_TABLES_TO_FILTER = ("asset", "hardware", "incident", "user")
_PRODUCTS = (
    "Apple Watch", "Apple Watch Series 2", "iPad 3", "iPhone 13", "iPhone 13 pro", "Galaxy Note 20", "Nexus 7",
    "Pixel 4a", "Surface Pro 3", "Surface Pro 4",
)  # fmt: skip
_MOST_AGENTS = 6

_JobForAgents = Callable[[list[Row]], Atom]
"""Returns what has to be done if these are the agents who qualify."""


@workflow("retrieval", longest=31, table=_TABLES_TO_CREATE_IN)
def extreme_create(world: World, table: str) -> Workflow:
    return _share_out_work(world, "minimum", table)


@workflow("retrieval", longest=19, figure=("minimum", "maximum"), table=_TABLES_TO_FILTER)
def extreme_filter(world: World, figure: str, table: str) -> Workflow:
    side = "below" if figure == "minimum" else "above"
    return _prepare_list(world, figure, side, table)


@workflow("retrieval", longest=27, product=_PRODUCTS)
def extreme_request(world: World, product: str) -> Workflow:
    return _reward_agents(world, "maximum", product)


@workflow("data-driven", longest=55, figure=STATISTICS, table=_TABLES_TO_CREATE_IN)
def statistic_create(world: World, figure: str, table: str) -> Workflow:
    return _share_out_work(world, figure, table)


@workflow("data-driven", longest=27, figure=STATISTICS, side=("above", "below"), table=_TABLES_TO_FILTER)
def statistic_filter(world: World, figure: str, side: str, table: str) -> Workflow:
    return _prepare_list(world, figure, side, table)


@workflow("data-driven", longest=47, figure=STATISTICS, product=_PRODUCTS)
def statistic_request(world: World, figure: str, product: str) -> Workflow:
    return _reward_agents(world, figure, product)


def _share_out_work(world: World, figure: str, table: str) -> Workflow:
    """Each agent at or below the figure gets a new incident or problem."""
    team = _set_up_team(world, figure, "below")
    chore = world.draw.choice(material("work/workflows.yaml")["chores"])
    if table == "incident":
        [caller] = world.colleagues(1)
        from_ticket = {"short_description": chore, "caller": caller["name"]}
    else:
        from_ticket = {"statement": chore}
    from_protocol = {name: team.protocol.terms[name] for name in ("impact", "urgency")}
    facts, job = _record_for_each(
        world, table, from_ticket, from_protocol, "assigned_to", is_numbered=table == "incident"
    )
    return team.workflow("Share out extra work", f"Share out work as {table}s", ("create", "values"), facts, job)


def _reward_agents(world: World, figure: str, product: str) -> Workflow:
    """A product is requested for each agent at or above the figure."""
    team = _set_up_team(world, figure, "above")
    from_ticket = {"item": product}
    from_protocol = {"approval": team.protocol.terms["approval"]}
    facts, job = _record_for_each(
        world, "requested_item", from_ticket, from_protocol, "requested_for", is_numbered=True
    )
    return team.workflow("Reward agents for their work", "Reward agents", ("request", "values"), facts, job)


def _prepare_list(world: World, figure: str, side: str, table: str) -> Workflow:
    """A list is filtered to the agents on one side of the figure."""
    team = _set_up_team(world, figure, side)
    for agent in team.agents:  # so that the lists of assets have rows for them too
        world.invent("hardware", assigned_to=agent["id"], state="In use")
    field = "first_name" if table == "user" else "assigned_to"
    agent_field = "first_name" if table == "user" else "name"
    facts = (
        f"An agent qualifies if their count is at or {side} the figure. "
        f"The list is {tables()[table].plural}, and the field is {tables()[table].fields[field].label}."
    )

    def job(agents: list[Row]) -> Atom:
        return filter_list(table, any_of(Condition(field, "is", agent[agent_field]) for agent in agents))

    return team.workflow("Prepare a list for a review of agents", "Prepare a list", ("filter",), facts, job)


@dataclass(frozen=True)
class _Team:
    """A team is the agents on one chart."""

    protocol: ShippedProtocol
    figure: str
    tag: str
    """The hashtag that marks their incidents and the report."""
    open_report: Atom
    agents: list[Row]
    qualifying: list[Row]
    mistaken: list[Row]
    """Those who would qualify if the protocol's terms were misread, or the minimum and maximum were confused."""

    def workflow(self, title: str, summary: str, rules: Sequence[str], facts: str, job: _JobForAgents) -> Workflow:
        """Return the workflow of opening the report and doing the job. Level 2 quotes `rules` from the protocol."""
        facts = f"The figure is the {self.figure} of the counts. {facts}"
        goal = f"{self.protocol.says(*rules_for(self.figure), *rules)} {facts}"
        atom = job(self.qualifying).missed_by(job(self.mistaken)).saying(goal)
        ticket = f"{summary}, by the report tagged {self.tag}. {facts}"
        return Workflow(title, [self.open_report, atom], ticket, self.protocol)


def _set_up_team(world: World, figure: str, side: str) -> _Team:
    """Add some agents, their tagged incidents and the report on those."""
    protocol = shipped(world, "reports")
    tag = world.hashtag()
    counts, qualifies, seems_to_qualify = _draw_counts(world.draw, figure, side, protocol.terms)

    agents = world.colleagues(len(counts))
    assignees = []
    for agent, count in zip(agents, counts, strict=True):
        assignees += [agent] * count
    assignees = world.draw.shuffled(assignees)
    for agent, (category, headline) in zip(assignees, some_complaints(world, len(assignees)), strict=True):
        world.invent("incident", category=category, short_description=f"{headline} {tag}", assigned_to=agent["id"])

    has_tag = Condition("short_description", "contains", tag)
    open_report = report_on(world, "Incidents by agent", "incident", has_tag, group_by="assigned_to")
    qualifying = list(compress(agents, qualifies))
    mistaken = list(compress(agents, seems_to_qualify))
    return _Team(protocol, figure, tag, open_report, agents, qualifying, mistaken)


def _draw_counts(
    draw: Draw, figure: str, side: str, terms: Mapping[str, str]
) -> tuple[list[int], list[bool], list[bool]]:
    """Draw counts on which the likeliest mistake picks the wrong agents.

    Return each agent's count, whether they qualify, and whether they would seem to after that mistake.
    """
    most_qualifying = 4 if figure in STATISTICS else 2  # each one lengthens the task
    while True:
        agent_count = draw.integer(4, _MOST_AGENTS)
        counts = [draw.integer(1, 7) for _ in range(agent_count)]
        right = _at_or_beyond(counts, side, figure_of(counts, figure, terms))
        if figure in STATISTICS:
            wrong = _at_or_beyond(counts, side, figure_of(counts, figure, misread(terms)))
        else:
            other_extreme = min(counts) if side == "above" else max(counts)
            wrong = [count == other_extreme for count in counts]

        are_few = right.count(True) <= most_qualifying and wrong.count(True) <= most_qualifying
        if right != wrong and are_few and not all(right) and is_defined(counts, figure):
            return counts, right, wrong


def _at_or_beyond(counts: Sequence[int], side: str, threshold: int) -> list[bool]:
    if side == "above":
        return [count >= threshold for count in counts]
    return [count <= threshold for count in counts]


def _record_for_each(
    world: World,
    table: str,
    from_ticket: dict[str, str],
    from_protocol: dict[str, str],
    agent_field: str,
    *,
    is_numbered: bool,
) -> tuple[str, _JobForAgents]:
    """Return what the ticket says of the new records, and the job of creating one for each qualifying agent.

    If they are numbered, the ticket offers a number for every possible agent, so as not to tell how many qualify.
    """
    schema = tables()[table]
    lines = [f'{schema.fields[name].label}: "{value}"' for name, value in from_ticket.items()]
    first_number = world.draw.integer(7_000_000, 8_999_990, 10)
    numbers: tuple[str, ...] = ()
    if is_numbered:
        numbers = tuple(f"{schema.prefix}{first_number + offset}" for offset in range(_MOST_AGENTS))
        lines.append(f"Number: one of {numbers[0]} to {numbers[-1]}, in any order")

    def job(agents: list[Row]) -> Atom:
        creations = []
        for index, agent in enumerate(agents):
            values = from_ticket | from_protocol | {agent_field: agent["name"]}
            if numbers:
                values["number"] = numbers[index]
            creations.append(create_for(agent["name"], table, values, numbers))
        return chain("", creations)

    return f"Each new {schema.label.lower()} has these values:{bullets(lines)}", job
