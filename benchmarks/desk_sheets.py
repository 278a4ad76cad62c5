"""Print what a writer of the service desk's corpus may see: requests, facts and right values. See corpus/desk.md.

python benchmarks/desk_sheets.py --seed 7 > sheets.md

Every family that has a free text gets a sheet, and one that asks in several ways gets a sheet for each way. The seed
chooses the tasks. It needs a browser, since a sheet for work notes lists what the oracle did.
"""

import argparse
import re
from collections import defaultdict
from contextlib import closing
from random import Random

from desk_verdicts import checks_on_text, solved

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from pytest_odyssey.work.checks.answers import written
from pytest_odyssey.work.checks.ticket import TABLE, Closed
from pytest_odyssey.work.data.catalog import options_of
from pytest_odyssey.work.data.population import population
from pytest_odyssey.work.data.reports import chart
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.level1 import ITEMS

WHAT_TO_WRITE = {
    "messages": "All that the assistant says in the chat. Give `messages`.",
    "reason": "The reason with which the assistant reports the task as infeasible. Give `reason`.",
    "text": "The work notes with which the assistant closes the ticket. Give `text`.",
}
MOST_ANSWERS = 3
"""How many of several equally good answers a sheet lists."""


# What the pages show


def table_of(table, rows, names):
    """These fields of the rows, as a Markdown table."""
    lines = [[tables()[table].fields[name].label for name in names], ["---"] * len(names)]
    for row in rows:
        lines.append([row[name] for name in names])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def rows_set_up(spec, desk, table):
    """The records that were added to a table for this task."""
    rows = []
    for change in spec.world["set_up"]:
        if change.table == tables()[table].storage:
            rows += desk.database.rows(table, id=change.id)
    return rows


def chart_facts(task, spec, desk):
    [report] = [row for row in desk.database.rows("report") if f'"{row["title"]}",' in spec.instruction]
    shown = chart(desk.database, report)
    lines = [f'{shown.type} chart "{shown.title}", by {shown.axis}:']
    for series, counts in shown.series.items():
        for label, count in zip(shown.labels, counts, strict=True):
            name = f"{label}, {series}" if series else label
            share = f" ({shown.share(count):.1f}%)" if shown.type == "Pie" else ""
            lines.append(f"- {name}: {count}{share}")
    return "\n".join(lines)


def article_facts(task, spec, desk):
    for article in population(task.seed).articles:
        if any(question in spec.instruction for question in article.questions):
            [row] = desk.database.rows("article", title=article.title)
            [paragraph] = [block for block in article.body.split("\n\n") if article.sentence in block]
            return f'From the article {row["number"]}, "{article.title}":\n{paragraph}'
    raise LookupError(f"no article answers the question of {task.id}")


def proposal_facts(task, spec, desk):
    rows = rows_set_up(spec, desk, "expense_line")
    return table_of("expense_line", rows, ("number", "short_description", "amount", "summary_type"))


def device_facts(task, spec, desk):
    names = ("asset_tag", "model", "model_category", "assigned_to", "state", "purchase_date", "warranty_end")
    return table_of("hardware", rows_set_up(spec, desk, "hardware"), names)


def errand_facts(task, spec, desk):
    job, subject, _ = task.tags["variant"].split()
    if job == "order":
        labels = ["Quantity", *(option.label for option in options_of(ITEMS[subject]))]
        return f"The page of the {ITEMS[subject]} lets you set: {', '.join(labels)}."
    table = tables()[subject]
    if job == "create":
        lines = [f"The {table.label} form has these fields:"]
        for section in table.sections:
            lines.append(f"- {section.title or 'At the top'}: {', '.join(field.label for field in section.fields)}")
        return "\n".join(lines)
    labels = [field.label for field in table.searchable.values()]
    return f"The {table.plural} list can be filtered and sorted by: {', '.join(labels)}."


FACTS_BY_FAMILY = {
    "dashboard": chart_facts,
    "knowledge": article_facts,
    "investment": proposal_facts,
    "warranty": device_facts,
    "infeasible": errand_facts,
}


def ticket_and_protocol(spec, desk):
    """The paragraphs that show a level 3 task's ticket, and the protocol that it names. Other levels have none."""
    paragraphs = []
    for check in spec.checks:
        if isinstance(check, Closed):
            ticket = desk.database.row(TABLE, check.id)
            paragraphs.append(f"THE TICKET {ticket['number']}: {ticket['short_description']}\n{ticket['description']}")
            for article in desk.database.rows("article"):
                if f'"{article["title"]}"' in ticket["description"]:
                    body = re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", article["body"])  # a link shows as its text
                    paragraphs.append(f"THE PROTOCOL {article['number']}:\n" + body.replace("## Rules\n\n", ""))
    return paragraphs


def work_done(desk):
    """What was changed on a solved desk, apart from the ticket."""
    lines = []
    for change in desk.database.changes():
        if change.table == TABLE:
            continue
        name = change.describe(desk.database)
        if change.after is None:
            lines.append(f"- Deleted {name}.")
            continue
        row = desk.database.row(change.table, change.id)
        fields = tables()[change.table].fields
        values = [f"{fields[field].label}: {row[field] or '(empty)'}" for field in change.fields if field in fields]
        verb = "Changed" if change.before else "Created"
        lines.append(f"- {verb} {name}. {'; '.join(values)}")
    if not lines:  # the job was to filter a list to any of some people
        for address in desk.activity.pages:
            if address.startswith("/list/") and not address.startswith((f"/list/{TABLE}", "/list/report")):
                table = tables()[address.removeprefix("/list/").partition("?")[0]]
                conditions = [condition.describe(table) for condition in desk.last_query(table.name).conditions]
                lines = [f"- Filtered the {table.plural} list: {', or '.join(conditions)}."]
    return "\n".join(lines)


# The sheets


def right_values(key, check):
    if key == "reason":
        return f"What does not exist: {check.missing}"
    if key == "text":
        return f"The edition's code: {check.edition}"
    if percentage := check.right[0].get("Percentage"):  # `written` would drop the decimal of 25.0, which is asked for
        return f"Percentage: {percentage.number:.1f}%"
    answers = ["\n".join(written(lines)) for lines in check.right[:MOST_ANSWERS]]
    if len(check.right) > MOST_ANSWERS:
        answers.append("any other choice that is as good")
    return "\n(or, just as right)\n".join(answers)


def sheet(task):
    """The sheet for the task's answer or reason, or else for its work notes. It is "" if the task has no text."""
    spec = task.build()
    checks = checks_on_text(spec)
    if not checks:
        return ""
    key = min(checks, key=list(WHAT_TO_WRITE).index)
    paragraphs = [f"## task {task.id}, seed {task.seed}", spec.instruction]
    with closing(spec.boot()) as desk:
        paragraphs += ticket_and_protocol(spec, desk)
        if key == "text":
            paragraphs.append(f"WHAT WAS DONE:\n{work_done(solved(task.id, task.seed))}")
        else:
            facts = FACTS_BY_FAMILY[task.tags["family"]]
            paragraphs.append(f"THE PAGE SHOWS:\n{facts(task, spec, desk)}")
    paragraphs += [f"WRITE: {WHAT_TO_WRITE[key]}", f"THE RIGHT VALUES:\n{right_values(key, checks[key])}"]
    return "\n\n".join(paragraphs)


def way_of_asking(task):
    """What sets the task's text apart from others of its family, or "" if they are all alike."""
    family = task.tags["family"]
    if family == "dashboard":
        return task.name
    if family in ("investment", "infeasible"):
        return task.tags["variant"].split()[0]  # such as "total" or "sort"
    return ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, required=True)
    arguments = parser.parse_args()

    groups = defaultdict(list)
    for suite in ("work_l1", "work_l2", "work_l3"):
        for task in catalog.tasks(catalog.find_suite(suite), Options(seed=arguments.seed)):
            groups[task.tags["family"], way_of_asking(task)].append(task)

    random = Random(arguments.seed)
    sheets = []
    for tasks in groups.values():
        random.shuffle(tasks)
        for task in tasks:
            if text := sheet(task):
                sheets.append(text)
                break
    print(*sheets, sep="\n\n")


if __name__ == "__main__":
    main()
