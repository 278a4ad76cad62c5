"""A population is the set of records with which every service desk of one seed starts."""

from dataclasses import dataclass
from functools import lru_cache

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.work.data import catalog, knowledge, reports
from pytest_odyssey.work.data.database import FIRST_NUMBER, Database, Stored, record_number
from pytest_odyssey.work.data.invention import Inventor, asset_models
from pytest_odyssey.work.data.schema import tables

GENERAL_KNOWLEDGE = "General Knowledge"
_INVENTED_COUNTS = {
    "user": 400,
    "incident": 480,
    "problem": 220,
    "change_request": 260,
    "asset": 480,
    "expense_line": 240,
    "private_task": 24,
}
"""How many records there are in each table whose records are wholly invented."""
_INVENTED_FULLNESS = 0.88
"""The share of optional fields that are filled in those tables. In the others, all are."""
_NAMED_TABLES = ("company", "department", "location", "group", "cost_centre", "service")
"""The tables that have a record for each name that `records.yaml` lists."""
_ORDER_COUNT = 220
_HOSTS_OF_A_KIND = 5


@dataclass(frozen=True)
class Population:
    """This holds a seed's starting records, and what a task's set-up needs to know to add more."""

    database: Database
    """All tasks of the seed share it, so it must be copied and never changed."""
    digest: str
    """A hash of the records."""
    articles: tuple[knowledge.Article, ...]
    """The knowledge base, with the questions that each article answers."""
    sizes: dict[str, int]
    """How many records each table has."""
    taken: frozenset[str]
    """The people's names and the asset tags that are in use."""


@lru_cache(maxsize=2)
def population(seed: Seed) -> Population:
    draw = Draw("work", "population", seed)
    articles = knowledge.articles(draw.fork("articles"))
    outlines = _outlines(draw.fork("given"), articles)
    sizes = {table: len(outlines[table]) for table in outlines}

    database = Database()
    taken: set[str] = set()
    records = {}
    for table in outlines:
        inventor = Inventor(draw.fork(table), sizes, taken)
        fullness = _INVENTED_FULLNESS if table in _INVENTED_COUNTS else 1
        records[table] = [inventor.record(table, fullness, **outline) for outline in outlines[table]]
        if prefix := tables()[table].prefix:
            for serial, record in enumerate(records[table], FIRST_NUMBER):
                record["number"] = record_number(prefix, serial)
        database.load(table, records[table])
    return Population(database, digest(records), tuple(articles), sizes, frozenset(taken))


def _outlines(draw: Draw, articles: list[knowledge.Article]) -> dict[str, list[Stored]]:
    """Return, by table, an outline of each record: the values that are given. `Inventor` draws the others."""
    words = material("work/records.yaml")
    outlines: dict[str, list[Stored]] = {}
    for table, count in _INVENTED_COUNTS.items():
        outlines[table] = [{} for _ in range(count)]
    for table in _NAMED_TABLES:
        outlines[table] = [{"name": name} for name in words[table]]
    outlines["model"] = asset_models()
    outlines["configuration_item"] = _hosts()
    outlines["catalog_item"] = catalog.items(draw)
    outlines["request"], outlines["requested_item"] = _orders(draw, outlines["catalog_item"])
    outlines["report"] = list(reports.shipped_reports(draw))
    outlines["dashboard"], outlines["widget"] = _dashboards(outlines["report"])
    outlines["knowledge_base"] = [
        {"title": GENERAL_KNOWLEDGE, "description": "How things work at each of our offices."}
    ]
    outlines["article"] = [
        {"title": article.title, "topic": article.topic, "body": article.body, "knowledge_base": 1}
        for article in articles
    ]
    return outlines


def _hosts() -> list[Stored]:
    """Return a few machines of each kind at each site, named SITE-KIND-01 and so on."""
    words = material("work/records.yaml")
    hosts = []
    for site in words["host_sites"]:
        for abbreviation, kind in words["host_kinds"].items():
            for number in range(1, _HOSTS_OF_A_KIND + 1):
                hosts.append({"name": f"{site}-{abbreviation}-{number:02}", "class": kind})
    return hosts


def _orders(draw: Draw, items: list[Stored]) -> tuple[list[Stored], list[Stored]]:
    """Return the requests and the requested items of past orders."""
    requests = []
    requested_items = []
    for request_id in range(1, _ORDER_COUNT + 1):
        item_id = draw.integer(1, len(items))
        user = draw.integer(1, _INVENTED_COUNTS["user"])
        quantity = draw.integer(1, 4)
        item: Stored = items[item_id - 1] | {"id": item_id}
        options = {option.label: option.default for option in catalog.options_of(item["name"])}
        people = {"requested_for": user, "opened_by": user}
        requests.append(people | {"price": catalog.price_of(item, quantity)})
        requested_items.append(people | catalog.order_values(item, quantity, options) | {"request": request_id})
    return requests, requested_items


def _dashboards(all_reports: list[Stored]) -> tuple[list[Stored], list[Stored]]:
    """Return the dashboards, and the widgets that each put one report on one dashboard."""
    report_ids = {report["title"]: id for id, report in enumerate(all_reports, 1)}
    dashboards = []
    widgets = []
    for id, (title, report_titles) in enumerate(material("work/reports.yaml")["dashboards"].items(), 1):
        dashboards.append({"title": title, "description": "; ".join(report_titles)})
        widgets += [{"dashboard": id, "report": report_ids[report_title]} for report_title in report_titles]
    return dashboards, widgets
