"""The service catalog: browsing it, ordering an item, and the order's confirmation."""

import json
from collections import Counter

import flask

from pytest_odyssey.work.data import store
from pytest_odyssey.work.data.entry import Invalid, cleaned
from pytest_odyssey.work.data.schema import Field
from pytest_odyssey.work.web.visit import ID, desk, go, missing, page, record, refuse

routes = flask.Blueprint("catalog", __name__)
routes.add_app_template_filter(lambda text: json.loads(text or "{}"), "options")
_QUANTITIES = [str(each) for each in range(1, store.MAX_QUANTITY + 1)]


@routes.get("/catalog")
def front() -> str:
    items = desk().database.rows("catalog_item")
    if words := flask.request.args.get("search", "").casefold().split():
        found = [
            each
            for each in items
            if all(word in f"{each['name']} {each['short_description']}".casefold() for word in words)
        ]
        return page("catalog_items.html", "Search Results", "/catalog?search", items=_by_name(found))
    counts = Counter(item["category"] for item in items)
    examples = {name: [item["name"] for item in items if item["category"] == name][::8][:3] for name in counts}
    return page("catalog.html", "Service Catalog", counts=counts, examples=examples)


@routes.get("/catalog/category/<name>")
def category(name: str) -> str:
    return page(
        "catalog_items.html", name, items=_by_name(desk().database.rows("catalog_item", category=name) or missing())
    )


@routes.get(f"/catalog/item/{ID}")
def item(id: int) -> str:
    found = record("catalog_item", id)
    return page(
        "catalog_item.html", found["name"], item=found, options=store.options_of(found["name"]), quantities=_QUANTITIES
    )


@routes.post(f"/catalog/item/{ID}")
def order(id: int) -> flask.Response:
    found, typed, here = record("catalog_item", id), flask.request.form, desk()
    if typed.get("quantity") not in _QUANTITIES:
        return refuse({"quantity": f"The quantity is from 1 to {store.MAX_QUANTITY}."})
    chosen = {}
    for option in store.options_of(found["name"]):
        try:
            chosen[option.label] = _chosen(option, typed.get(option.label, option.default))
        except Invalid as problem:
            return refuse({option.label: str(problem)})
    request = store.place_order(here.database, here.activity.acting_as, here.now, found, int(typed["quantity"]), chosen)
    return go(f"/catalog/order/{request}", "Thank you. Your request has been submitted.")


@routes.get(f"/catalog/order/{ID}")
def confirmation(id: int) -> str:
    found, lines = record("request", id), desk().database.rows("requested_item", request=id)
    return page("order.html", f"Order Status {found['number']}", order=found, lines=lines)


def _chosen(option: store.Option, typed: str) -> str:
    if option.kind == "text":
        return cleaned(Field(option.label, option.label, "long", wide=True), typed)
    if typed not in (option.choices or ("true", "false")):
        raise Invalid(f"{option.label} has no such choice.")
    return typed


def _by_name(items: list[dict[str, str]]) -> list[dict[str, str]]:
    return sorted(items, key=lambda each: each["name"].casefold())
