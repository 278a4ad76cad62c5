"""The catalog's items and their options, and what an order is made of."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.database import Database, Row, Stored
from pytest_odyssey.work.data.entry import blank
from pytest_odyssey.work.data.schema import tables

MAX_QUANTITY = 10
_CLASSES = {"Software": "Software Item", "Office": "Supply Item", "Access": "Service Item", "Services": "Service Item"}


@dataclass(frozen=True)
class Option:
    label: str
    kind: str
    """checkbox, radio or text."""
    choices: tuple[str, ...]
    examples: tuple[str, ...]

    @property
    def default(self) -> str:
        return {"checkbox": "false", "text": ""}.get(self.kind, next(iter(self.choices), ""))


def options_of(item: str) -> list[Option]:
    return [
        Option(label, each["kind"], tuple(each.get("choices", ())), tuple(each.get("examples", ())))
        for label, each in material("work/catalog.yaml")["options"].get(item, {}).items()
    ]


def option_labels() -> set[str]:
    """Return the labels of all items' options."""
    return {label for options in material("work/catalog.yaml")["options"].values() for label in options}


def items(draw: Draw) -> list[Stored]:
    stock, fields = material("work/catalog.yaml"), tables()["catalog_item"].fields
    offers = [
        (category, name, int(price), line)
        for category, named in stock["items"].items()
        for name, (price, line) in named.items()
    ]
    offers += [
        (category, f"{thing} ({variant})", int(price) * (2 + rank) // 2, line)
        for category, each in stock["ranges"].items()
        for thing, (price, line) in each["things"].items()
        for rank, variant in enumerate(each["variants"])
    ]
    return [
        {
            "name": name,
            "category": category,
            "price": f"{price}.00",
            "short_description": line,
            "description": draw.choice(stock["blurbs"]),
            "class": _CLASSES.get(category, "Hardware Item"),
            "catalogs": "Technical Catalog" if category != "Hardware" and draw.chance(0.3) else "Service Catalog",
            "type": "Task" if category in ("Access", "Services") else draw.choice(("Item", "Item", "Bundle")),
            "delivery_time": draw.choice(fields["delivery_time"].choices),
            "automation_level": draw.choice(fields["automation_level"].choices),
        }
        for category, name, price, line in offers
    ]


def order_line(item: Row, quantity: int, options: Mapping[str, str]) -> Stored:
    """What an order puts into its requested item."""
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
    """Makes a request with one requested item, and gives the request's id."""
    request = database.insert(
        "request", blank(database, tables()["request"], user, now) | {"price": price_of(item, quantity)}
    )
    line = blank(database, tables()["requested_item"], user, now) | order_line(item, quantity, options)
    database.insert("requested_item", line | {"request": request, "requested_for": user})
    return request
