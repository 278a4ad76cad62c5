"""Typing formulas as an agent does, and having LibreOffice calculate the file that results."""

import io
import math
from datetime import datetime

import openpyxl

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation.calculator import Results
from pytest_odyssey.office.formats import xlsx
from pytest_odyssey.office.formats.workbook.cells import CellWriter
from tests.office.formulas import generator
from tests.office.libreoffice import without_stored_results

NOW = datetime(2025, 3, 10, 9)


def typed(content, formulas):
    """The workbook with these formulas in it, and for each its value or the exception that refuses it."""
    book, outcomes = xlsx.load("a.xlsx", content), {}
    places = [(generator.FIRST_ROW + index, generator.COLUMN) for index in range(len(formulas))]
    writer = CellWriter(book, book.active)
    for place, formula in zip(places, formulas, strict=True):
        try:
            writer.type_into(place, formula)
        except ActionError as refusal:
            outcomes[place] = refusal
    book.calculate(NOW)
    results = book.results.get(book.active.name, Results())
    outcomes |= {place: ActionError("several values") for place in results.several}
    outcomes |= {place: ActionError(reason) for place, reason in results.refusals.items()}
    values = {place: getattr(value, "value", value) for place, value in results.values.items()}
    return book.saved(), [(values | outcomes)[place] for place in places]


def beside_libreoffice(seeds, convert, formulas=generator.formulas):
    """Each formula, our outcome, and LibreOffice's value."""
    books = {seed: typed(generator.workbook(seed), formulas(seed)) for seed in seeds}
    files = {f"{seed}.xlsx": without_stored_results(content) for seed, (content, _) in books.items()}
    for seed, calculated in zip(seeds, convert(files, "xlsx"), strict=True):
        sheet = openpyxl.load_workbook(io.BytesIO(calculated), data_only=True)["Data"]
        for index, (formula, ours) in enumerate(zip(formulas(seed), books[seed][1], strict=True)):
            yield formula, ours, xlsx.serial(sheet.cell(generator.FIRST_ROW + index, generator.COLUMN).value)


def agree(ours, theirs):
    """LibreOffice has error codes of its own and no type for truths, so errors are all alike and TRUE is 1."""
    theirs = "" if theirs is None else theirs
    if isinstance(ours, str) or isinstance(theirs, str):
        return ours == theirs or str(ours)[:1] == str(theirs)[:1] == "#"
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
