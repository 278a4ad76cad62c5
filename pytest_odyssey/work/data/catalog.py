"""This module reads the catalog's items and their options from `fixtures/work/catalog.yaml`, and places orders."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.database import Database, Row, Stored
from pytest_odyssey.work.data.entry import blank
from pytest_odyssey.work.data.schema import tables

MAX_QUANTITY = 10
_CLASSES = {"Software": "Software Item", "Office": "Supply Item", "Access": "Service Item", "Services": "Service Item"}
"""The class of an item, by its category. Every other category is of the class Hardware Item."""


@dataclass(frozen=True)
class Option:
    """An option is something to choose or fill in when ordering an item, such as its colour."""

    label: str
    kind: Literal["checkbox", "radio", "text"]
    choices: tuple[str, ...]
    """The values of a radio group."""
    examples: tuple[str, ...]
    """Values that a task may ask for in a text box."""

    @property
    def default(self) -> str:
        if self.kind == "checkbox":
            return "false"
        if self.kind == "radio":
            return self.choices[0]
        return ""


def options_of(item: str) -> list[Option]:
    """Return the options of the item with this name. Most items have none."""
    options = []
    for label, declared in material("work/catalog.yaml")["options"].get(item, {}).items():
        choices = tuple(declared.get("choices", ()))
        examples = tuple(declared.get("examples", ()))
        options.append(Option(label, declared["kind"], choices, examples))
    return options


def option_labels() -> set[str]:
    """Return the labels of all items' options."""
    labels: set[str] = set()
    for options in material("work/catalog.yaml")["options"].values():
        labels.update(options)
    return labels


def items(draw: Draw) -> list[Stored]:
    """Return the records of all the catalog's items."""
    declared = material("work/catalog.yaml")
    records = []
    for category, items_by_name in declared["items"].items():
        for name, (price, summary) in items_by_name.items():
            records.append(_item(draw, category, name, int(price), summary))

    # A product range offers each thing in several variants, such as Basic and Pro. Each adds half of the base price
    # to the price of the one before.
    for category, product_range in declared["ranges"].items():
        for thing, (base_price, summary) in product_range["things"].items():
            for index, variant in enumerate(product_range["variants"]):
                price = int(base_price) + int(base_price) * index // 2
                records.append(_item(draw, category, f"{thing} ({variant})", price, summary))
    return records


def _item(draw: Draw, category: str, name: str, price: int, summary: str) -> Stored:
    fields = tables()["catalog_item"].fields
    description = draw.choice(material("work/catalog.yaml")["blurbs"])
    is_technical = category != "Hardware" and draw.chance(0.3)
    is_service = category in ("Access", "Services")
    return {
        "name": name,
        "category": category,
        "price": f"{price}.00",
        "short_description": summary,
        "description": description,
        "class": _CLASSES.get(category, "Hardware Item"),
        "catalogs": "Technical Catalog" if is_technical else "Service Catalog",
        "type": "Task" if is_service else draw.choice(("Item", "Item", "Bundle")),
        "delivery_time": draw.choice(fields["delivery_time"].choices),
        "automation_level": draw.choice(fields["automation_level"].choices),
    }


def order_values(item: Row, quantity: int, options: Mapping[str, str]) -> Stored:
    """Return the values of a requested item, which is the record of one line of an order."""
    return {
        "item": item["id"],
        "catalog": item["catalogs"],
        "short_description": item["short_description"],
        "quantity": str(quantity),
        "options": json.dumps(options) if options else None,
    }


def price_of(item: Row, quantity: int) -> str:
    return f"{Decimal(item['price']) * quantity:.2f}"


def place_order(database: Database, user: int, now: str, item: Row, quantity: int, options: Mapping[str, str]) -> int:
    """Create a request with one requested item in the user's name, and return the request's id."""
    request = blank(database, tables()["request"], user, now)
    request["price"] = price_of(item, quantity)
    request_id = database.insert("request", request)

    requested_item = blank(database, tables()["requested_item"], user, now) | order_values(item, quantity, options)
    database.insert("requested_item", requested_item | {"request": request_id, "requested_for": user})
    return request_id
