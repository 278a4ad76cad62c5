"""This module invents plausible records, each valid on its form. They fill the lists, and give form tasks values."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.database import Stored
from pytest_odyssey.work.data.schema import Field, tables

NOW = datetime(2025, 6, 16, 9, 0)
"""The clock of every service desk. It stands still."""
USUAL_FULLNESS = 0.85
"""The share of a record's optional fields that get a value, unless another is asked for."""

_RARELY_FILLED = {"parent_incident", "caused_by_change", "parent", "watcher", "follow_up", "task", "change_request"}
_FUTURE_DATES = ("due_date", "follow_up")
_NON_HARDWARE_CLASSES = {"Accessory": "Consumable", "Software": "Licence"}
"""The class of an asset, by its model's category. Every other category is of the class Hardware."""


def asset_models() -> list[Stored]:
    """Return the records of the model table, in the order of their ids. The hardware comes first."""
    models = []
    for category, names in material("work/records.yaml")["models"].items():
        models += [{"name": name, "category": category} for name in names]
    return models


class Inventor:
    """An inventor draws records from the words in `fixtures/work/records.yaml`. It saves none of them."""

    def __init__(self, draw: Draw, sizes: Mapping[str, int], taken: set[str]) -> None:
        self._draw = draw
        self._sizes = sizes
        """How many records each table has, and so which ids a reference can point to."""
        self._taken = taken
        """The people's names and the asset tags that are in use. New ones are added to it."""
        self._words = material("work/records.yaml")
        self._models = asset_models()
        self._hardware_models = [model for model in self._models if model["category"] not in _NON_HARDWARE_CLASSES]

    def record(self, table: str, fullness: float = USUAL_FULLNESS, **given: Any) -> Stored:
        """Return a record with the `given` stored values. `fullness` is the share of optional fields that get one."""
        record = self._coherent_values(table) | given
        schema = tables()[table]
        for name in schema.stored:
            if name not in record:
                field = schema.fields[name]
                record[name] = self._value(field, record) if self._is_filled(field, record, fullness) else None
        return record

    def moment(self, earliest: int, latest: int) -> datetime:
        """Return a time on the quarter hour from 9:00 to 17:00, between these numbers of days from now."""
        days = self._draw.integer(earliest, latest)
        minutes = self._draw.integer(0, 8 * 60, 15)
        return NOW + timedelta(days=days, minutes=minutes)

    def release_name(self, user: Stored) -> None:
        """Free the name of an invented user who was discarded, so that it can be drawn again."""
        self._taken.discard(f"{user['first_name']} {user['last_name']}")

    # Fields that are drawn one by one

    def _is_filled(self, field: Field, record: Stored, fullness: float) -> bool:
        if field.kind == "boolean" or field.is_required(record):
            return True
        if field.required_if:  # a hold reason, say, makes no sense unless the incident is on hold
            return False
        if field.default:
            return True
        if field.name in _RARELY_FILLED:
            return self._draw.chance(fullness**12)  # about 1 in 7 by default, but certain at a fullness of 1
        return self._draw.chance(fullness)

    def _value(self, field: Field, record: Stored) -> Any:
        draw = self._draw
        if field.kind == "boolean":
            is_ticked = draw.chance(0.9 if field.default == "true" else 0.25)
            return "true" if is_ticked else "false"
        if field.to:  # it refers to a record of that table
            return draw.integer(1, self._sizes[field.to])
        if field.kind == "choice":
            return self._skewed_choice(field.offered(record))
        if field.kind in ("date", "datetime"):
            moment = self.moment(1, 60) if field.name in _FUTURE_DATES else self.moment(-196, -1)
            return str(moment.date() if field.kind == "date" else moment)
        if field.kind == "money":
            cents = draw.integer(2000, 240000, 25)
            return f"{cents / 100:.2f}"
        if field.name in self._words["patterns"]:
            return self._with_digits(self._words["patterns"][field.name])
        return draw.choice(self._words["texts"].get(field.name, [field.default or None]))

    def _skewed_choice(self, choices: Sequence[str]) -> str | None:
        """Return one of the choices, if there are any. Earlier ones come up more often, so that charts have a shape."""
        if not choices:
            return None
        position = len(choices) * self._draw.random() * self._draw.uniform(0.75, 1.25)
        return choices[int(position) % len(choices)]

    def _pick(self, word_list: str) -> str:
        text: str = self._draw.choice(self._words[word_list])
        return text

    def _with_digits(self, pattern: str) -> str:
        """Return the pattern with a random digit in place of each #."""
        return re.sub("#", lambda _: str(self._draw.integer(0, 9)), pattern)

    def _unused(self, draw_text: Callable[[], str]) -> str:
        """Draw until a text comes up that is not in use, and take it."""
        while True:
            text = draw_text()
            if text not in self._taken:
                self._taken.add(text)
                return text

    # Fields that must agree with each other

    def _coherent_values(self, table: str) -> Stored:
        match table:
            case "user":
                return self._user()
            case "incident":
                return self._trouble("incident", headline_field="short_description")
            case "problem":
                return self._trouble("problem", headline_field="statement") | {"duplicate_of": None}
            case "change_request":
                return self._change_request()
            case "asset":
                return self._asset(self._models)
            case "hardware":
                return self._asset(self._hardware_models)
            case "expense_line":
                return {"short_description": self._pick("expenses")}
            case "private_task":
                return {"short_description": self._pick("chores")}
        return {}

    def _user(self) -> Stored:
        name = self._unused(lambda: f"{self._pick('first_names')} {self._pick('last_names')}")
        first_name, last_name = name.split()
        login = f"{first_name}.{last_name}".lower()
        return {
            "user_id": login,
            "first_name": first_name,
            "last_name": last_name,
            "email": f"{login}@example.com",
            "password": None,
        }

    def _trouble(self, table: str, headline_field: str) -> Stored:
        """Return a category, and a headline that fits it."""
        category = self._skewed_choice(tables()[table].fields["category"].choices)
        trouble = self._draw.choice(self._words["troubles"][category])
        return {"category": category, headline_field: f"{trouble} {self._pick('circumstances')}"}

    def _change_request(self) -> Stored:
        start = self.moment(-60, 60)
        end = start + timedelta(hours=self._draw.integer(1, 72))
        is_over = end < NOW
        return {
            "short_description": f"{self._pick('change_actions')} {self._pick('change_objects')}",
            "planned_start": str(start),
            "planned_end": str(end),
            "actual_start": str(start + timedelta(minutes=15)) if is_over else None,
            "actual_end": str(end) if is_over else None,
        }

    def _asset(self, models: Sequence[Stored]) -> Stored:
        model_id = self._draw.integer(1, len(models))
        category = models[model_id - 1]["category"]
        bought = self.moment(-1400, -30).date()
        warranty_years = self._draw.integer(1, 4)
        asset_tag = self._unused(lambda: self._with_digits("P1######"))
        states = tables()["asset"].fields["state"].choices
        state = "In use" if self._draw.chance(0.4) else self._draw.choice(states)

        def after_purchase(days: int) -> str:
            return str(bought + timedelta(days=days))

        return {
            "model": model_id,
            "model_category": category,
            "class": _NON_HARDWARE_CLASSES.get(category, "Hardware"),
            "asset_tag": asset_tag,
            "state": state,
            "purchase_date": str(bought),
            "received": after_purchase(days=6),
            "depreciation_start": after_purchase(days=7),
            "installed": after_purchase(days=9),
            "assigned": after_purchase(days=12),
            "warranty_end": after_purchase(days=365 * warranty_years),
            "scheduled_retirement": after_purchase(days=365 * 5),
            "retired_date": None,
        }
