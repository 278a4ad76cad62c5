"""The records with which every service desk of one seed starts."""

from dataclasses import dataclass
from functools import lru_cache

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.work.data import library, reports, store
from pytest_odyssey.work.data.database import Database, Stored
from pytest_odyssey.work.data.invention import Inventor
from pytest_odyssey.work.data.schema import tables

GENERAL_KNOWLEDGE = "General Knowledge"
_INVENTED = {
    "user": 400,
    "incident": 480,
    "problem": 220,
    "change_request": 260,
    "asset": 480,
    "expense_line": 240,
    "private_task": 24,
}
_NAMED = ("company", "department", "location", "group", "cost_centre", "service")
_ORDERS = 220


@dataclass(frozen=True)
class Population:
    database: Database
    """Shared by all tasks of the seed, so it is only ever copied."""
    digest: str
    articles: tuple[library.Article, ...]
    sizes: dict[str, int]
    taken: frozenset[str]


@lru_cache(maxsize=2)
def population(seed: Seed) -> Population:
    draw = Draw("work", "population", seed)
    articles = library.articles(draw.fork("articles"))
    given = _given(draw.fork("given"), articles)
    sizes = {table: len(records) for table, records in given.items()}
    taken: set[str] = set()
    records = {}
    for table, starts in given.items():
        inventor = Inventor(draw.fork(table), sizes, taken)
        fullness = 0.88 if table in _INVENTED else 1
        records[table] = [inventor.record(table, fullness, **start) for start in starts]
        if prefix := tables()[table].prefix:
            for place, record in enumerate(records[table]):
                record["number"] = f"{prefix}{10001 + place:07}"
    database = Database()
    for table, made in records.items():
        database.load(table, made)
    return Population(database, digest(records), tuple(articles), sizes, frozenset(taken))


def _given(draw: Draw, articles: list[library.Article]) -> dict[str, list[Stored]]:
    """For each record of each table, the values that are not left to chance."""
    words, dashboards = material("work/records.yaml"), material("work/reports.yaml")["dashboards"]
    given: dict[str, list[Stored]] = {table: [{}] * size for table, size in _INVENTED.items()}
    given |= {table: [{"name": name} for name in words[table]] for table in _NAMED}
    given["model"] = [{"name": name, "category": kind} for kind, names in words["models"].items() for name in names]
    given["configuration_item"] = [
        {"name": f"{site}-{short}-{number:02}", "class": kind}
        for site in words["host_sites"]
        for short, kind in words["host_kinds"].items()
        for number in range(1, 6)
    ]
    given["catalog_item"] = store.items(draw)
    given["request"], given["requested_item"] = _orders(draw, given["catalog_item"])
    given["report"] = list(reports.shipped_reports(draw))
    ids = {report["title"]: id for id, report in enumerate(given["report"], 1)}
    given["dashboard"] = [{"title": title, "description": "; ".join(shown)} for title, shown in dashboards.items()]
    given["widget"] = [
        {"dashboard": id, "report": ids[title]} for id, shown in enumerate(dashboards.values(), 1) for title in shown
    ]
    given["knowledge_base"] = [{"title": GENERAL_KNOWLEDGE, "description": "How things work at each of our offices."}]
    given["article"] = [
        {"title": each.title, "topic": each.topic, "body": each.body, "knowledge_base": 1} for each in articles
    ]
    return given


def _orders(draw: Draw, items: list[Stored]) -> tuple[list[Stored], list[Stored]]:
    requests, lines = [], []
    for request in range(1, _ORDERS + 1):
        id, user, quantity = draw.integer(1, len(items)), draw.integer(1, _INVENTED["user"]), draw.integer(1, 4)
        item: Stored = items[id - 1] | {"id": id}
        options = {each.label: each.default for each in store.options_of(item["name"])}
        people = {"requested_for": user, "opened_by": user}
        requests.append(people | {"price": store.price_of(item, quantity)})
        lines.append(people | store.order_line(item, quantity, options) | {"request": request})
    return requests, lines
