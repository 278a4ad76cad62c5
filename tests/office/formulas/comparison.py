"""This module types formulas as an agent does, and has LibreOffice calculate the file that results."""

import io
import math
from datetime import datetime

import openpyxl

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation.calculator import Results
from pytest_odyssey.office.calculation.values import Error
from pytest_odyssey.office.formats import xlsx
from pytest_odyssey.office.formats.workbook.cells import CellWriter
from tests.office.formulas import generator
from tests.office.libreoffice import without_stored_results

NOW = datetime(2025, 3, 10, 9)


def typed(content, formulas):
    """Type formulas into a workbook. Return the new file, and each formula's value or the error that refuses it."""
    book = xlsx.load("a.xlsx", content)
    places = [(generator.FIRST_ROW + index, generator.COLUMN) for index in range(len(formulas))]
    writer = CellWriter(book, book.active)
    refusals = {}
    for place, formula in zip(places, formulas, strict=True):
        try:
            writer.type_into(place, formula)
        except ActionError as refusal:
            refusals[place] = refusal

    book.calculate(NOW)
    results = book.results.get(book.active.name, Results())
    refusals |= {place: ActionError("several values") for place in results.several}
    refusals |= {place: ActionError(reason) for place, reason in results.refusals.items()}
    values = {place: value.value if isinstance(value, Error) else value for place, value in results.values.items()}
    outcomes = values | refusals
    return book.saved(), [outcomes[place] for place in places]


def beside_libreoffice(seeds, convert, formulas=generator.formulas):
    """Yield each formula, our outcome, and LibreOffice's value."""
    files = {}
    our_outcomes = {}
    for seed in seeds:
        content, our_outcomes[seed] = typed(generator.workbook(seed), formulas(seed))
        files[f"{seed}.xlsx"] = without_stored_results(content)
    for seed, calculated in zip(seeds, convert(files, "xlsx"), strict=True):
        sheet = openpyxl.load_workbook(io.BytesIO(calculated), data_only=True)["Data"]
        for row, (formula, ours) in enumerate(
            zip(formulas(seed), our_outcomes[seed], strict=True), generator.FIRST_ROW
        ):
            yield formula, ours, xlsx.serial(sheet.cell(row, generator.COLUMN).value)


def agree(ours, theirs):
    """Compare two results. LibreOffice has its own error codes and no booleans, so errors are alike and TRUE is 1."""
    if theirs is None:
        theirs = ""
    if isinstance(ours, str) or isinstance(theirs, str):
        are_both_errors = str(ours).startswith("#") and str(theirs).startswith("#")
        return ours == theirs or are_both_errors
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
