"""The values that a text can be asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from pytest_odyssey.core.spelling import AnyOf, Value, shown
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.grading.text.figures import CURRENCIES


@dataclass(frozen=True)
class Quantity:
    """A number in a currency or a unit. A text may leave the unit out, but may not give another."""

    number: float
    unit: str
    """A currency's sign, `%`, or a unit in the singular, as `figures.py` lists them. Empty for a plain count."""
    per: str = ""
    """The period that it is for, such as "month". A text may say so, and may name no other."""


Item = Value | Quantity
Row = tuple[Item, ...]
"""Values that belong together. The first, its key, is what the others are about, such as a name."""


@dataclass(frozen=True)
class Several:
    """A list under one label: all of these, and no others."""

    items: Sequence[Item]
    ordered: bool = False


def dollars(amount: float, per: str = "") -> Quantity:
    return Quantity(float(amount), "$", per)


def items_of(wanted: Item | Several) -> Sequence[Item]:
    return wanted.items if isinstance(wanted, Several) else [wanted]


def bare(item: Item) -> Value:
    """The value without its unit."""
    return item.number if isinstance(item, Quantity) else item


def kind_of(item: Item) -> str:
    """Two values of one kind can be mistaken for each other, and only their labels tell them apart."""
    if isinstance(item, AnyOf):
        return kind_of(item.options[0])
    if isinstance(item, date):
        return "date"
    if isinstance(item, time):
        return "time"
    if isinstance(item, str):
        return "code" if re.fullmatch(r"\S*\d\S*", item) else "text"
    return "number"


def spelled(wanted: Item | Several) -> str:
    """The value as a person would write it."""
    if isinstance(wanted, Several):
        return ", ".join(map(spelled, wanted.items))
    if isinstance(wanted, AnyOf):
        return spelled(wanted.options[0])
    if isinstance(wanted, Quantity):
        return _with_unit(wanted)
    if isinstance(wanted, datetime):
        return f"{spelled(wanted.date())} at {spelled(wanted.time())}"
    if isinstance(wanted, date):
        return f"{wanted.day} {MONTHS[wanted.month - 1].title()}"
    if isinstance(wanted, time):
        return f"{wanted.hour % 12 or 12}:{wanted.minute:02} {'am' if wanted.hour < 12 else 'pm'}"
    return shown(wanted)


def _with_unit(quantity: Quantity) -> str:
    number, unit = quantity.number, quantity.unit
    if unit in CURRENCIES:
        digits = f"{abs(number):,.2f}".removesuffix(".00")
        words = f"{digits} {unit}" if unit.isalpha() else f"{unit}{digits}"
        words = f"-{words}" if number < 0 else words
    elif unit in ("", "%"):
        words = f"{shown(number)}{unit}"
    else:
        plural = "" if number == 1 or len(unit) < 3 else "es" if unit.endswith("x") else "s"
        words = f"{shown(number)} {unit}{plural}"
    return words
