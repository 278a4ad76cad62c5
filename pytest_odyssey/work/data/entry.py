"""This module turns what was typed into a form into a record, or says why it cannot be saved.

A record is stored with an id in each reference, which is a field that points into the table `field.to`. A form shows a
name in place of the id.
"""

import re
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.data.database import DELETED, Database, Stored
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema

MAX_LINE = 255
MAX_TEXT = 8000
FORMATS = {"date": "YYYY-MM-DD", "datetime": "YYYY-MM-DD hh:mm:ss", "money": "0.00", "integer": "0"}
"""For each kind of field that has a format, how that format is described to the user."""

# Up to twelve digits, as 1299 or as 1,299.
_INTEGER = re.compile(r"(?:[0-9]{1,12}|[0-9]{1,3}(?:,[0-9]{3}){1,3})")
# The same with an optional dollar sign and cents, as $1,299.50.
_MONEY = re.compile(rf"\$? ?{_INTEGER.pattern}(?:\.[0-9]{{1,2}})?")


class Invalid(ValueError):
    """A value or an address is not acceptable. The message is shown on the page."""


def cleaned(field: Field, typed: str) -> str:
    """Return the text in the one spelling in which it is stored, or raise Invalid if the field cannot hold it."""
    text = typed.replace("\r\n", "\n").replace("\0", "").strip()
    limit = MAX_TEXT if field.wide else MAX_LINE
    if len(text) > limit:
        raise Invalid(f"{field.label} can hold at most {limit} characters.")
    if not text or field.kind not in FORMATS:
        return text
    try:
        return _in_standard_format(field.kind, text)
    except ValueError:
        raise Invalid(
            f'{field.label} takes the form {FORMATS[field.kind]}, which "{shorten(text, 40)}" does not have.'
        ) from None


def blank(database: Database, table: TableSchema, user: int, now: str) -> Stored:
    """Return a new record as its form begins: with the defaults and the next number. It is not saved."""
    placeholders = {"$me": user, "$now": now}
    record: Stored = {}
    for name in table.stored:
        default = table.fields[name].default
        record[name] = placeholders.get(default, default or None)
    record.update(table.fixed)
    if table.prefix:
        record["number"] = database.next_number(table.name)
    return record


def show(database: Database, table: TableSchema, record: Stored) -> dict[str, str]:
    """Return stored values as a form shows them. The record itself need not be in the database."""
    shown = {}
    for name, value in record.items():
        target = table.fields[name].to
        if target and value:
            shown[name] = database.name(target, value) or DELETED
        else:
            shown[name] = value or ""
    return shown


def stored_from(database: Database, table: TableSchema, shown: Mapping[str, object]) -> Stored:
    """Return the stored form of values that set-up code gives, or raise Invalid.

    Unlike a form, set-up code may fill read-only fields, and may give a reference as an id in place of a name.
    """
    record: Stored = {}
    for name, value in shown.items():
        if name not in table.stored:
            raise Invalid(f"{table.name} has no field {name!r} to set. It has: {', '.join(table.stored)}.")
        field = table.fields[name]
        text = cleaned(field, _as_text(value))
        if text and field.choices and text not in field.choices:
            raise Invalid(f'{field.label} cannot be "{text}". It can be: {", ".join(field.choices)}.')
        if field.to and isinstance(value, int):
            record[name] = value
        else:
            record[name] = _stored_value(database, field, text, {name: text})
    return record


def enter(
    database: Database, table: TableSchema, record: Stored, typed: Shown, id: int | None = None
) -> tuple[Stored, dict[str, str]]:
    """Apply a posted form to a record. Return the new record, which is not saved, and the problems by field.

    `typed` has the text of each field, and under `FIELD.id` the id of any suggestion that was picked. `id` is that of
    the record, or None for a new one.
    """
    before = show(database, table, record)
    after = dict(before)
    for field in table.editable_fields:
        if field.name in typed:
            after[field.name] = typed[field.name].strip()

    entered = dict(record)
    problems = {}
    for field in table.editable_fields:
        try:
            # A field that the form hides is emptied.
            text = cleaned(field, after[field.name]) if field.is_shown(after) else ""
            _require_allowed(field, text, after)
            is_unchanged = text == before[field.name]
            if is_unchanged and field.to and text == DELETED:
                continue  # a reference to a deleted record may stay, though it could not be entered
            if field.unique:
                _require_unique(database, table, field, text, id)
            # The same text may still mean another record, if a namesake was picked from the suggestions.
            if not is_unchanged or typed.get(f"{field.name}.id") or field.unique:
                entered[field.name] = _stored_value(database, field, text, typed)
        except Invalid as problem:
            problems[field.name] = str(problem)
    return entered, _dates_out_of_order(table, entered) | problems


def referenced_id(database: Database, field: Field, typed: Shown) -> int:
    """Return the record that a reference field names: the suggestion that was picked, or the only one of that name."""
    text = typed.get(field.name, "").strip()
    matches = [id for id, name in database.names(field.to).items() if name.casefold() == text.casefold()]
    for id in matches:
        if str(id) == typed.get(f"{field.name}.id"):
            return id
    if len(matches) != 1:
        how_many = "Several records are" if matches else "No record is"
        raise Invalid(f'{field.label}: {how_many} called "{shorten(text, 40)}". Pick one of the suggestions.')
    return matches[0]


def _in_standard_format(kind: str, text: str) -> str:
    """Return a date, a time or a number as it is stored. Raises ValueError if the text is not one."""
    if kind == "date":
        return date.fromisoformat(text).isoformat()
    if kind == "datetime":
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None:  # the desk knows no time zones
            return moment.isoformat(" ", "seconds")
    if kind == "integer" and _INTEGER.fullmatch(text):
        return str(int(text.replace(",", "")))
    if kind == "money" and _MONEY.fullmatch(text):
        amount = Decimal(text.lstrip("$ ").replace(",", ""))
        return f"{amount:.2f}"
    raise ValueError(text)


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def _stored_value(database: Database, field: Field, text: str, typed: Shown) -> str | int | None:
    if not text:
        return None
    return referenced_id(database, field, typed) if field.to else text


def _require_allowed(field: Field, text: str, record: Shown) -> None:
    """Raise Invalid if a mandatory field is empty, or if a choice is not among those on offer."""
    if not text and field.is_required(record):
        raise Invalid(f"{field.label} is mandatory.")
    if field.kind not in ("choice", "boolean"):
        return
    if not text and not field.default:  # only a choice without a default offers "-- None --"
        return
    offered = field.offered(record)
    if text not in offered:
        raise Invalid(f'{field.label} cannot be "{shorten(text, 40)}". It can be: {", ".join(offered) or "empty"}.')


def _require_unique(database: Database, table: TableSchema, field: Field, text: str, id: int | None) -> None:
    for row in database.rows(table.storage, [field.name]):
        if row["id"] != id and row[field.name].casefold() == text.casefold():
            raise Invalid(f'{field.label} "{shorten(text, 40)}" is already in use.')


def _dates_out_of_order(table: TableSchema, record: Stored) -> dict[str, str]:
    """Return a problem for each end that comes before its start. Stored dates compare rightly as text."""
    problems = {}
    for name, field in table.fields.items():
        if not field.not_before:
            continue
        start, end = record[field.not_before], record[name]
        if start and end and end < start:
            problems[name] = f"{field.label} cannot be before {table.fields[field.not_before].label}."
    return problems
