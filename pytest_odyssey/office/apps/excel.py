"""The Excel tools read, create and edit workbooks, and print them to PDF.

`sheet_listing` lays a sheet out as text. `sheet_edit` opens, calculates and saves a workbook around each change.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps import sheet_listing
from pytest_odyssey.office.apps.arguments import CellValue, Column, FilePath, Number, Rows, Words, require_suffix
from pytest_odyssey.office.apps.pdf import write_pdf
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.apps.sheet_edit import editing
from pytest_odyssey.office.contents import SheetView
from pytest_odyssey.office.formats import xlsx
from pytest_odyssey.office.formats.blocks import Block, Heading, Table
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.formats.workbook import cells, tabs
from pytest_odyssey.office.formats.workbook.rows import shift_rows, sort_rows
from pytest_odyssey.office.limits import MAX_ROWS
from pytest_odyssey.office.materials import Sheet, Workbook
from pytest_odyssey.office.tool_context import ToolContext

_NOT_PRINTED = ("chart", "diagram", "picture", "shape", "sparkline", "page header", "page footer")
"""The kinds of workbook feature that a conversion to PDF leaves out."""
# Excel's rule: 1 to 31 characters, without \ / * ? : [ ] or a line break, and with no apostrophe at either end.
_VALID_SHEET_NAME = re.compile(r"(?!')[^\\/*?:\[\]\n\r\t]{1,31}(?<!')")

SheetName = Annotated[Words, AfterValidator(lambda name: name or None)] | None
"""The name of a sheet. Empty text means the same as leaving it out."""


@tool
def excel_read_file(
    context: ToolContext, file_path: FilePath, sheet: SheetName = None, cell_range: str | None = None, page: Number = 1
) -> str:
    """Read one sheet of a workbook, or a range such as A1:D20. By default, every excel tool takes the sheet that
    the workbook opens on."""
    contents = context.contents
    view = contents.sheet(file_path, sheet)
    heading = f"{file_path}, sheet {view.name}"
    other_sheets = [name for name in contents.workbook(file_path) if name != view.name]
    if other_sheets:
        heading += f" (other sheets: {', '.join(other_sheets)})"

    rows, columns = sheet_listing.window(view, cell_range)
    lines = sheet_listing.row_lines(view, rows, columns)
    remarks = sheet_listing.remarks(view, contents.workbook_features(file_path))
    if not lines:
        return paged(f"{heading}: empty.", remarks, page)
    return paged(f"{heading}\n{sheet_listing.column_line(columns)}", lines + remarks, page)


@tool
def excel_create_new_file(context: ToolContext, file_path: FilePath, sheet: SheetName = None) -> str:
    """Create an empty workbook, whose one sheet has that name."""
    require_suffix(file_path, ".xlsx")
    if file_path in context.contents.files:
        raise ActionError(f"{file_path} already exists.")
    name = sheet or "Sheet1"
    _check_sheet_name(name, taken=[])
    workbook = Workbook([Sheet(name, rows=[])])
    context.write({file_path: workbook.render(context.now)})
    return f"Created {file_path}."


@tool
def excel_set_cell(
    context: ToolContext,
    file_path: FilePath,
    row_idx: Number,
    column_idx: Column,
    text: CellValue,
    sheet: SheetName = None,
) -> str:
    """Write one cell; rows and columns count from 1. Text that starts with = is a formula, a plain number or a
    YYYY-MM-DD date is stored as one, and a leading apostrophe keeps text as it is."""
    with editing(context, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, [[text]])
    return edit.report(f"Wrote {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_set_range(
    context: ToolContext, file_path: FilePath, row_idx: Number, column_idx: Column, rows: Rows, sheet: SheetName = None
) -> str:
    """Write a block of cells from that top left cell, each as excel_set_cell does. null leaves a cell as it is."""
    with editing(context, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, rows)
    return edit.report(f"Wrote {counted(len(edit.typed), 'cell')} from {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_append_rows(context: ToolContext, file_path: FilePath, rows: Rows, sheet: SheetName = None) -> str:
    """Add rows below the last one that holds anything."""
    with editing(context, file_path, sheet) as edit:
        first_free_row = edit.height + 1
        edit.type_rows(first_free_row, column=1, rows=rows)
    return edit.report(f"Wrote {_row_span(first_free_row, len(rows))}")


@tool
def excel_delete_cell(
    context: ToolContext, file_path: FilePath, row_idx: Number, column_idx: Column, sheet: SheetName = None
) -> str:
    """Empty one cell. Nothing moves."""
    with editing(context, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, [[""]])
    return edit.report(f"Emptied {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_insert_rows(
    context: ToolContext, file_path: FilePath, row_idx: Number, rows: Rows, sheet: SheetName = None
) -> str:
    """Insert rows before that row. Those below move down, and formulas follow them."""
    with editing(context, file_path, sheet) as edit:
        if edit.height + len(rows) > MAX_ROWS:
            raise ActionError(f"A sheet has at most {MAX_ROWS:,} rows.")
        shift_rows(edit.book, edit.sheet, row_idx, len(rows))
        edit.type_rows(row_idx, column=1, rows=rows)
    return edit.report(f"Inserted {_row_span(row_idx, len(rows))}")


@tool
def excel_delete_rows(
    context: ToolContext, file_path: FilePath, row_idx: Number, count: Number = 1, sheet: SheetName = None
) -> str:
    """Delete `count` rows from that row on. Those below move up, and formulas follow them."""
    with editing(context, file_path, sheet) as edit:
        if row_idx > edit.height:
            raise ActionError(f"The sheet has only {counted(edit.height, 'row')}.")
        count = min(count, edit.height - row_idx + 1)
        shift_rows(edit.book, edit.sheet, row_idx, -count)
    return edit.report(f"Deleted {_row_span(row_idx, count)}")


@tool
def excel_sort_rows(
    context: ToolContext,
    file_path: FilePath,
    column_idx: Column,
    first_row: Number = 2,
    last_row: Number | None = None,
    descending: bool = False,
    sheet: SheetName = None,
) -> str:
    """Sort whole rows by one column, by default from row 2 to the end. Rows that tie keep their order."""
    with editing(context, file_path, sheet) as edit:
        height, width = edit.sheet.extent
        if last_row is None or last_row > height:
            last_row = height
        rows = range(first_row, last_row + 1)
        if not rows or column_idx > width:
            raise ActionError("There is nothing to sort in those rows and that column.")
        if not edit.book.is_calculated(context.now):
            edit.book.calculate(context.now)
        values = xlsx.calculated_values(edit.book, edit.sheet)
        sort_keys = {row: values.get((row, column_idx)) for row in rows}
        sort_rows(edit.book, edit.sheet, sort_keys, descending=descending)
    return edit.report(f"Sorted {_row_span(first_row, len(rows))}")


@tool
def excel_add_sheet(context: ToolContext, file_path: FilePath, sheet: Words) -> str:
    """Add an empty sheet after the others."""
    with editing(context, file_path, sheet=None) as edit:
        _check_sheet_name(sheet, taken=[entry.get("name") for entry in edit.book.entries])
        tabs.add_sheet(edit.book, sheet)
    return f"Added the sheet {sheet}."


@tool
def excel_rename_sheet(context: ToolContext, file_path: FilePath, sheet: Words, new_name: Words) -> str:
    """Rename a sheet. Formulas follow."""
    with editing(context, file_path, sheet) as edit:
        other_names = [entry.get("name") for entry in edit.book.entries if entry is not edit.sheet.entry]
        _check_sheet_name(new_name, taken=other_names)
        tabs.rename_sheet(edit.book, edit.sheet, new_name)
    return f"Renamed the sheet {sheet} to {new_name}."


@tool
def excel_delete_sheet(context: ToolContext, file_path: FilePath, sheet: Words) -> str:
    """Delete a sheet."""
    with editing(context, file_path, sheet) as edit:
        tabs.delete_sheet(edit.book, edit.sheet)
    return f"Deleted the sheet {sheet}."


@tool
def excel_convert_to_pdf(context: ToolContext, excel_file_path: FilePath, pdf_file_path: FilePath) -> str:
    """Save the values of all of a workbook's sheets as a PDF."""
    sheets = context.contents.workbook(excel_file_path)
    feature_kinds = {feature.kind for feature in context.contents.workbook_features(excel_file_path)}
    blocks: list[Block] = []
    for name, view in sheets.items():
        if len(sheets) > 1:
            blocks.append(Heading(name, level=2))
        blocks.append(_printed_table(view))
    message = write_pdf(context, pdf_file_path, blocks)

    left_out = sorted(feature_kinds.intersection(_NOT_PRINTED))
    if left_out:
        message += f" It has cells only, and no {' or '.join(left_out)}."
    revealed = sorted(kind for kind in feature_kinds if kind.startswith("hidden"))
    if revealed:
        message += f" It also shows what the workbook hides: {', '.join(revealed)}."
    return message


def _printed_table(view: SheetView) -> Table:
    """Return the sheet's values as their number formats show them, without empty rows."""
    printed_rows = []
    for row, values in enumerate(view.rows, start=1):
        printed_row = []
        for column, value in enumerate(_without_trailing_blanks(values), start=1):
            number_format = view.number_formats.get(xlsx.cell_name(row, column), "")
            printed_row.append(cells.printed(value, number_format))
        if printed_row:
            printed_rows.append(printed_row)
    return Table(printed_rows)


def _without_trailing_blanks(values: Sequence[Any]) -> list[Any]:
    trimmed = list(values)
    while trimmed and trimmed[-1] is None:
        trimmed.pop()
    return trimmed


def _row_span(first: int, count: int) -> str:
    """Return "row 4" or "rows 4 to 6"."""
    if count == 1:
        return f"row {first}"
    return f"rows {first} to {first + count - 1}"


def _check_sheet_name(name: str, taken: Sequence[str]) -> None:
    if not _VALID_SHEET_NAME.fullmatch(xml_safe(name)):
        raise ActionError(r"A sheet's name has 1 to 31 characters, and none of \ / * ? : [ ].")
    if any(name.casefold() == other.casefold() for other in taken):
        raise ActionError(f"There is already a sheet {name}.")
