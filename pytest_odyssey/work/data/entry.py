"""Turning what was typed into a form into a record, or into the reasons why it is none."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.data.database import DELETED, Database, Stored
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema

MAX_LINE, MAX_TEXT = 255, 8000
FORMATS = {"date": "YYYY-MM-DD", "datetime": "YYYY-MM-DD hh:mm:ss", "money": "0.00", "integer": "0"}
_WHOLE = r"(?:[0-9]{1,12}|[0-9]{1,3}(?:,[0-9]{3}){1,3})"


class Invalid(ValueError):
    """The message is shown on the page."""


def cleaned(field: Field, typed: str) -> str:
    """The text in the one spelling in which it is stored."""
    text = typed.replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > (limit := MAX_TEXT if field.wide else MAX_LINE):
        raise Invalid(f"{field.label} can hold at most {limit} characters.")
    if not text or field.kind not in FORMATS:
        return text
    try:
        if field.kind == "date":
            return date.fromisoformat(text).isoformat()
        if field.kind == "datetime" and not (moment := datetime.fromisoformat(text)).tzinfo:
            return moment.isoformat(" ", "seconds")
    except ValueError:
        pass
    if field.kind == "integer" and re.fullmatch(_WHOLE, text):
        return str(int(text.replace(",", "")))
    if field.kind == "money" and re.fullmatch(rf"\$? ?{_WHOLE}(?:\.[0-9]{{1,2}})?", text):
        return f"{Decimal(text.lstrip('$ ').replace(',', '')):.2f}"
    raise Invalid(f'{field.label} takes the form {FORMATS[field.kind]}, which "{shorten(text, 40)}" does not have.')


def blank(database: Database, table: TableSchema, user: int, now: str) -> Stored:
    """A new record, before anything is typed."""
    special = {"$me": user, "$now": now}
    record: Stored = {name: special.get(each := table.fields[name].default, each or None) for name in table.stored}
    return record | dict(table.fixed) | ({"number": database.next_number(table.name)} if table.prefix else {})


def show(database: Database, table: TableSchema, record: Stored) -> dict[str, str]:
    """The given fields of a record that need not be in the database."""
    shown = {}
    for name, value in record.items():
        target = table.fields[name].to
        if target and value:
            shown[name] = database.name(target, value) or DELETED
        else:
            shown[name] = value or ""
    return shown


def stored_from(database: Database, table: TableSchema, shown: Mapping[str, object]) -> Stored:
    """For code that sets a desk up, which may also fill read-only fields. A reference is a name or an id."""
    record: Stored = {}
    for name, value in shown.items():
        if name not in table.stored:
            raise Invalid(f"{table.name} has no field {name!r} to set. It has: {', '.join(table.stored)}.")
        field = table.fields[name]
        text = cleaned(field, "" if value is None else str(value).lower() if isinstance(value, bool) else str(value))
        if text and field.choices and text not in field.choices:
            raise Invalid(f'{field.label} cannot be "{text}". It can be: {", ".join(field.choices)}.')
        if field.to and text:
            record[name] = value if isinstance(value, int) else referred(database, field, {name: text})
        else:
            record[name] = text or None
    return record


def enter(
    database: Database, table: TableSchema, record: Stored, typed: Shown, id: int | None = None
) -> tuple[Stored, dict[str, str]]:
    """The record with the typed values in it, and what is wrong, by field. `FIELD.id` is a picked suggestion."""
    entered, problems = dict(record), {}
    before = show(database, table, record)
    after = before | {
        name: typed[name].strip() for name in table.stored if name in typed and table.fields[name].editable
    }
    for field in table.fields.values():
        if not field.editable:
            continue
        try:
            text = cleaned(field, after[field.name]) if field.is_shown(after) else ""
            _admit(field, text, after)
            if field.to and text == before[field.name] == DELETED:
                continue
            if text != before[field.name] or typed.get(f"{field.name}.id") or field.unique:
                if field.unique:
                    _insist_unique(database, table, field, text, id)
                entered[field.name] = referred(database, field, typed) if field.to and text else text or None
        except Invalid as problem:
            problems[field.name] = str(problem)
    return entered, _misordered(table, entered) | problems


def _admit(field: Field, text: str, record: Shown) -> None:
    if not text and field.is_required(record):
        raise Invalid(f"{field.label} is mandatory.")
    offered = ("true", "false") if field.kind == "boolean" else field.offered(record)
    if field.kind in ("choice", "boolean") and text not in offered and (text or field.default):
        raise Invalid(f'{field.label} cannot be "{shorten(text, 40)}". It can be: {", ".join(offered) or "empty"}.')


def _insist_unique(database: Database, table: TableSchema, field: Field, text: str, id: int | None) -> None:
    for row in database.rows(table.storage, [field.name]):
        if row["id"] != id and row[field.name].casefold() == text.casefold():
            raise Invalid(f'{field.label} "{shorten(text, 40)}" is already in use.')


def referred(database: Database, field: Field, typed: Shown) -> int:
    """The record that a reference field names: the suggestion that was picked, or the only one of that name."""
    text = typed.get(field.name, "").strip()
    matches = [id for id, name in database.names(field.to).items() if name.casefold() == text.casefold()]
    picked = [id for id in matches if str(id) == typed.get(f"{field.name}.id")] or matches
    if len(picked) != 1:
        many = "Several records are" if picked else "No record is"
        raise Invalid(f'{field.label}: {many} called "{shorten(text, 40)}". Pick one of the suggestions.')
    return picked[0]


def _misordered(table: TableSchema, record: Mapping[str, str | None]) -> dict[str, str]:
    return {
        name: f"{field.label} cannot be before {table.fields[field.not_before].label}."
        for name, field in table.fields.items()
        if field.not_before and (end := record[name]) and end < (record[field.not_before] or "")
    }
