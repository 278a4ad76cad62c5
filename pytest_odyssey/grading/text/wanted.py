"""This module defines the values that a check can want of a text, and how a person would write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from pytest_odyssey.core.spelling import AnyOf, Value, shown
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.grading.text.figures import CURRENCIES


@dataclass(frozen=True)
class Quantity:
    """A quantity is a number in a currency or a unit. A text may leave the unit out, but may not give another."""

    number: float
    unit: str
    """A currency's sign, `%`, or a unit in the singular, as `figures.py` lists them. Empty for a plain count."""
    per: str = ""
    """The period that it is for, such as "month". A text may say so, and may name no other."""


_CODE = re.compile(r"\S*\d\S*")  # one word with a digit in it, such as INV-14
_LONGEST_ABBREVIATED_UNIT = 2  # "kg" and "km" take no plural

Item = Value | Quantity
"""One wanted value."""
Row = tuple[Item, ...]
"""Values that belong together. The first, its key, is what the others are about, such as a name."""


@dataclass(frozen=True)
class Several:
    """`Several` is a list under one label. The text must give all of its items, and no others."""

    items: Sequence[Item]
    ordered: bool = False


def dollars(amount: float, per: str = "") -> Quantity:
    return Quantity(float(amount), "$", per)


def items_of(wanted: Item | Several) -> Sequence[Item]:
    """Return the items of a list, or a single value as a list of one."""
    return wanted.items if isinstance(wanted, Several) else [wanted]


def bare(item: Item) -> Value:
    """Return the value without its unit."""
    return item.number if isinstance(item, Quantity) else item


def kind_of(item: Item) -> str:
    """Return "date", "time", "number", "code" or "text".

    Two values of one kind can be mistaken for each other, so only their labels tell them apart.
    """
    if isinstance(item, AnyOf):
        return kind_of(item.options[0])
    if isinstance(item, date):
        return "date"
    if isinstance(item, time):
        return "time"
    if isinstance(item, str):
        return "code" if _CODE.fullmatch(item) else "text"
    return "number"


def is_figure(item: Item) -> bool:
    """Whether the value is a number, a date or a time, rather than a name, a phrase or a code."""
    return kind_of(item) not in ("text", "code")


def spelled(wanted: Item | Several) -> str:
    """Return the value as a person would write it."""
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
        hour = wanted.hour % 12 or 12
        half = "am" if wanted.hour < 12 else "pm"
        return f"{hour}:{wanted.minute:02} {half}"
    return shown(wanted)


def _with_unit(quantity: Quantity) -> str:
    number, unit = quantity.number, quantity.unit
    if unit in CURRENCIES:
        sign = "-" if number < 0 else ""
        digits = f"{abs(number):,.2f}".removesuffix(".00")
        return f"{sign}{digits} {unit}" if unit.isalpha() else f"{sign}{unit}{digits}"
    if unit in ("", "%"):
        return f"{shown(number)}{unit}"
    if number == 1 or len(unit) <= _LONGEST_ABBREVIATED_UNIT:
        return f"{shown(number)} {unit}"
    plural_ending = "es" if unit.endswith("x") else "s"
    return f"{shown(number)} {unit}{plural_ending}"
