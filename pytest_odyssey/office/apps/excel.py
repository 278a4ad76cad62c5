import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps import sheet_listing
from pytest_odyssey.office.apps.arguments import CellValue, Column, FilePath, Number, Rows, Words, with_suffix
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
SheetName = Annotated[Words, AfterValidator(lambda name: name or None)] | None


@tool
def excel_read_file(
    desk: ToolContext, file_path: FilePath, sheet: SheetName = None, cell_range: str | None = None, page: Number = 1
) -> str:
    """Read one sheet of a workbook, or a range such as A1:D20. By default, every excel tool takes the sheet that
    the workbook opens on."""
    contents = desk.contents
    view = contents.sheet(file_path, sheet)
    others = [name for name in contents.workbook(file_path) if name != view.name]
    heading = f"{file_path}, sheet {view.name}" + (f" (other sheets: {', '.join(others)})" if others else "")
    rows, columns = sheet_listing.window(view, cell_range)
    lines = sheet_listing.row_lines(view, rows, columns)
    remarks = sheet_listing.remarks(view, contents.workbook_features(file_path))
    if not lines:
        return paged(f"{heading}: empty.", remarks, page)
    return paged(f"{heading}\n{sheet_listing.column_line(columns)}", lines + remarks, page)


@tool
def excel_create_new_file(desk: ToolContext, file_path: FilePath, sheet: SheetName = None) -> str:
    """Create an empty workbook, whose one sheet has that name."""
    if with_suffix(file_path, ".xlsx") in desk.contents.files:
        raise ActionError(f"{file_path} already exists.")
    desk.write({file_path: Workbook([Sheet(_free_name(sheet or "Sheet1", []), [])]).render(desk.now)})
    return f"Created {file_path}."


@tool
def excel_set_cell(
    desk: ToolContext,
    file_path: FilePath,
    row_idx: Number,
    column_idx: Column,
    text: CellValue,
    sheet: SheetName = None,
) -> str:
    """Write one cell; rows and columns count from 1. Text that starts with = is a formula, a plain number or a
    YYYY-MM-DD date is stored as one, and a leading apostrophe keeps text as it is."""
    with editing(desk, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, [[text]])
    return edit.report(f"Wrote {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_set_range(
    desk: ToolContext, file_path: FilePath, row_idx: Number, column_idx: Column, rows: Rows, sheet: SheetName = None
) -> str:
    """Write a block of cells from that top left cell, each as excel_set_cell does. null leaves a cell as it is."""
    with editing(desk, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, rows)
    return edit.report(f"Wrote {counted(len(edit.typed), 'cell')} from {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_append_rows(desk: ToolContext, file_path: FilePath, rows: Rows, sheet: SheetName = None) -> str:
    """Add rows below the last one that holds anything."""
    with editing(desk, file_path, sheet) as edit:
        first = edit.height + 1
        edit.type_rows(first, 1, rows)
    return edit.report(f"Wrote {_rows(first, len(rows))}")


@tool
def excel_delete_cell(
    desk: ToolContext, file_path: FilePath, row_idx: Number, column_idx: Column, sheet: SheetName = None
) -> str:
    """Empty one cell. Nothing moves."""
    with editing(desk, file_path, sheet) as edit:
        edit.type_rows(row_idx, column_idx, [[""]])
    return edit.report(f"Emptied {xlsx.cell_name(row_idx, column_idx)}")


@tool
def excel_insert_rows(
    desk: ToolContext, file_path: FilePath, row_idx: Number, rows: Rows, sheet: SheetName = None
) -> str:
    """Insert rows before that row. Those below move down, and formulas follow them."""
    with editing(desk, file_path, sheet) as edit:
        if edit.height + len(rows) > MAX_ROWS:
            raise ActionError(f"A sheet has at most {MAX_ROWS:,} rows.")
        shift_rows(edit.book, edit.sheet, row_idx, len(rows))
        edit.type_rows(row_idx, 1, rows)
    return edit.report(f"Inserted {_rows(row_idx, len(rows))}")


@tool
def excel_delete_rows(
    desk: ToolContext, file_path: FilePath, row_idx: Number, count: Number = 1, sheet: SheetName = None
) -> str:
    """Delete `count` rows from that row on. Those below move up, and formulas follow them."""
    with editing(desk, file_path, sheet) as edit:
        if row_idx > edit.height:
            raise ActionError(f"The sheet has only {counted(edit.height, 'row')}.")
        count = min(count, edit.height - row_idx + 1)
        shift_rows(edit.book, edit.sheet, row_idx, -count)
    return edit.report(f"Deleted {_rows(row_idx, count)}")


@tool
def excel_sort_rows(
    desk: ToolContext,
    file_path: FilePath,
    column_idx: Column,
    first_row: Number = 2,
    last_row: Number | None = None,
    descending: bool = False,
    sheet: SheetName = None,
) -> str:
    """Sort whole rows by one column, by default from row 2 to the end. Rows that tie keep their order."""
    with editing(desk, file_path, sheet) as edit:
        rows = range(first_row, min(last_row or edit.height, edit.height) + 1)
        if not rows or column_idx > edit.sheet.extent[1]:
            raise ActionError("There is nothing to sort in those rows and that column.")
        if not edit.book.is_calculated(desk.now):
            edit.book.calculate(desk.now)
        values = xlsx.calculated_values(edit.book, edit.sheet)
        sort_rows(edit.book, edit.sheet, {row: values.get((row, column_idx)) for row in rows}, descending=descending)
    return edit.report(f"Sorted {_rows(rows[0], len(rows))}")


@tool
def excel_add_sheet(desk: ToolContext, file_path: FilePath, sheet: Words) -> str:
    """Add an empty sheet after the others."""
    with editing(desk, file_path, None) as edit:
        tabs.add_sheet(edit.book, _free_name(sheet, [entry.get("name") for entry in edit.book.entries]))
    return f"Added the sheet {sheet}."


@tool
def excel_rename_sheet(desk: ToolContext, file_path: FilePath, sheet: Words, new_name: Words) -> str:
    """Rename a sheet. Formulas follow."""
    with editing(desk, file_path, sheet) as edit:
        others = [entry.get("name") for entry in edit.book.entries if entry is not edit.sheet.entry]
        tabs.rename_sheet(edit.book, edit.sheet, _free_name(new_name, others))
    return f"Renamed the sheet {sheet} to {new_name}."


@tool
def excel_delete_sheet(desk: ToolContext, file_path: FilePath, sheet: Words) -> str:
    """Delete a sheet."""
    with editing(desk, file_path, sheet) as edit:
        tabs.delete_sheet(edit.book, edit.sheet)
    return f"Deleted the sheet {sheet}."


@tool
def excel_convert_to_pdf(desk: ToolContext, excel_file_path: FilePath, pdf_file_path: FilePath) -> str:
    """Save the values of all of a workbook's sheets as a PDF."""
    views = desk.contents.workbook(excel_file_path)
    blocks: list[Block] = []
    for name, view in views.items():
        blocks += [Heading(name, 2)] if len(views) > 1 else []
        blocks.append(Table([row for number in range(1, len(view.rows) + 1) if (row := _printed(view, number))]))
    kinds = {feature.kind for feature in desk.contents.workbook_features(excel_file_path)}
    notes = [write_pdf(desk, pdf_file_path, blocks)]
    if left_out := sorted(kinds.intersection(_NOT_PRINTED)):
        notes.append(f"It has cells only, and no {' or '.join(left_out)}.")
    if shown := sorted(kind for kind in kinds if kind.startswith("hidden")):
        notes.append(f"It also shows what the workbook hides: {', '.join(shown)}.")
    return " ".join(notes)


def _printed(view: SheetView, row: int) -> list[Any]:
    values = enumerate(_trimmed(view.rows[row - 1]), 1)
    return [cells.printed(value, view.number_formats.get(xlsx.cell_name(row, at), "")) for at, value in values]


def _rows(first: int, count: int) -> str:
    return f"row {first}" if count == 1 else f"rows {first} to {first + count - 1}"


def _trimmed(row: list[Any]) -> list[Any]:
    return row[: max((at for at, value in enumerate(row, 1) if value is not None), default=0)]


def _free_name(name: str, taken: Sequence[str]) -> str:
    if not re.fullmatch(r"(?!')[^\\/*?:\[\]\n\r\t]{1,31}(?<!')", xml_safe(name)):
        raise ActionError(r"A sheet's name has 1 to 31 characters, and none of \ / * ? : [ ].")
    if name.casefold() in map(str.casefold, taken):
        raise ActionError(f"There is already a sheet {name}.")
    return name
