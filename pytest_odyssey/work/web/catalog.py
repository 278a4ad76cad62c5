"""These views are the service catalog: browsing it, ordering an item, and the order's confirmation."""

import json
from collections import Counter

import flask

from pytest_odyssey.work.data import catalog
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.entry import Invalid, cleaned
from pytest_odyssey.work.data.schema import Field
from pytest_odyssey.work.web.responses import ID, accept_post, current_desk, refuse_post, render_page, row_or_404

routes = flask.Blueprint("catalog", __name__)
# An order's options are stored as JSON, which the templates read through the filter `options`.
routes.add_app_template_filter(lambda text: json.loads(text or "{}"), "options")
_QUANTITIES = [str(quantity) for quantity in range(1, catalog.MAX_QUANTITY + 1)]


@routes.get("/catalog")
def front() -> str:
    """Show the categories, or with `?search=` the items that have all those words."""
    items = current_desk().database.rows("catalog_item")
    if words := flask.request.args.get("search", "").casefold().split():
        matches = [item for item in items if _has_all_words(item, words)]
        return render_page("catalog_items.html", "Search Results", "/catalog?search", items=_by_name(matches))

    counts = Counter(item["category"] for item in items)
    examples = {}
    for category in counts:
        names = [item["name"] for item in items if item["category"] == category]
        spread_out = names[::8]  # neighbours are often variants of one thing
        examples[category] = spread_out[:3]
    return render_page("catalog.html", "Service Catalog", counts=counts, examples=examples)


@routes.get("/catalog/category/<name>")
def show_category(name: str) -> str:
    items = current_desk().database.rows("catalog_item", category=name)
    if not items:
        flask.abort(404)
    return render_page("catalog_items.html", name, items=_by_name(items))


@routes.get(f"/catalog/item/{ID}")
def show_item(id: int) -> str:
    item = row_or_404("catalog_item", id)
    options = catalog.options_of(item["name"])
    return render_page("catalog_item.html", item["name"], item=item, options=options, quantities=_QUANTITIES)


@routes.post(f"/catalog/item/{ID}")
def place_order(id: int) -> flask.Response:
    item = row_or_404("catalog_item", id)
    form = flask.request.form
    if form.get("quantity") not in _QUANTITIES:
        return refuse_post({"quantity": f"The quantity is from 1 to {catalog.MAX_QUANTITY}."})
    options = {}
    for option in catalog.options_of(item["name"]):
        try:
            options[option.label] = _option_value(option, form.get(option.label, option.default))
        except Invalid as problem:
            return refuse_post({option.label: str(problem)})

    desk = current_desk()
    quantity = int(form["quantity"])
    request_id = catalog.place_order(desk.database, desk.activity.acting_as, desk.now, item, quantity, options)
    return accept_post(f"/catalog/order/{request_id}", "Thank you. Your request has been submitted.")


@routes.get(f"/catalog/order/{ID}")
def show_order(id: int) -> str:
    request = row_or_404("request", id)
    requested_items = current_desk().database.rows("requested_item", request=id)
    return render_page("order.html", f"Order Status {request['number']}", order=request, lines=requested_items)


def _option_value(option: catalog.Option, typed: str) -> str:
    """Return what was entered for an option as it is stored, or raise Invalid."""
    if option.kind == "text":
        return cleaned(Field(option.label, option.label, "long", wide=True), typed)
    if typed not in (option.choices or ("true", "false")):
        raise Invalid(f"{option.label} has no such choice.")
    return typed


def _has_all_words(item: Row, words: list[str]) -> bool:
    text = f"{item['name']} {item['short_description']}".casefold()
    return all(word in text for word in words)


def _by_name(items: list[Row]) -> list[Row]:
    return sorted(items, key=lambda item: item["name"].casefold())
