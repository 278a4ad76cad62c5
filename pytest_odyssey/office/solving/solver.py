"""Does an office job through the ordinary tools, by working backwards from the checks that it must pass."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.spelling import same
from pytest_odyssey.office.checks import (
    Absent,
    Answered,
    Booked,
    Cells,
    Converted,
    Copied,
    CustomCheck,
    Edited,
    Moved,
    OfficeCheck,
    Rows,
    Sent,
    Unbooked,
    Written,
)
from pytest_odyssey.office.checks.changes import events_of
from pytest_odyssey.office.checks.sheets import Row, has_sheet
from pytest_odyssey.office.checks.tables import TableRows
from pytest_odyssey.office.contents import Contents, Message
from pytest_odyssey.office.formats.blocks import Block, Heading, Table, as_text
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.office.solving.styles import CellInput, SolutionStyle

_APP_BY_SUFFIX = {".xlsx": "excel", ".docx": "word", ".pdf": "pdf"}

# An episode has few steps. Above these counts, cells, recipients and rows are handled together, not with a call each.
_MAX_ONE_AT_A_TIME = 4
_MAX_ROWS_DELETED_SINGLY = 8


class OfficeSolver:
    """A solver makes the tool calls that meet a task's checks in one episode, writing values in a given style.

    It plans from the starting workspace, `start`, and not from what the tools return.
    """

    def __init__(self, episode: Episode, key: AnswerKey, start: Contents, style: SolutionStyle) -> None:
        self._episode = episode
        self._key = key
        self._start = start
        self._style = style
        self._existing_paths = set(start.paths)
        self._prepared_sheets: set[tuple[str, str | None]] = set()
        self._answers: list[str] = []

    def read_sources(self) -> None:
        """Read every file, mail and calendar that the job needs, to show that this fits within the step budget."""
        for path, sheet in self._key.files:
            self._read_file(path, sheet)
        if self._key.mails:
            self._read_all_pages("email_list_emails", username=self._key.user)
        for mail in self._key.mails:
            copies = [copy for copy in self._inbox if copy.subject == mail.subject and copy.sent == mail.sent]
            self._read_mail(copies[0])
        for person in self._key.calendars:
            self._read_all_pages("calendar_list_events", username=person)

    def meet(self, checks: Sequence[OfficeCheck]) -> str | None:
        """Do the work that these checks ask for. Return the answer, if any of them wants one."""
        meet_by_tag: dict[str, Any] = {
            Cells.tag: self._meet_cells,
            Rows.tag: self._meet_rows,
            Answered.tag: self._meet_answered,
            Written.tag: self._meet_written,
            Edited.tag: self._meet_edited,
            Converted.tag: self._meet_converted,
            Absent.tag: self._meet_absent,
            Copied.tag: self._meet_copied,
            Moved.tag: self._meet_moved,
            Sent.tag: self._meet_sent,
            Booked.tag: self._meet_booked,
            Unbooked.tag: self._meet_unbooked,
        }
        for check in self._style.order(checks):
            if isinstance(check, CustomCheck):
                text = as_text(self._style.blocks(check.wanted_text)) if check.wanted_text else ""
                check.solve(self._episode, self._start, text)
            else:
                meet_by_tag[check.tag](check)
        return "\n".join(self._answers) or None

    def write_file(self, path: str, blocks: Sequence[Block]) -> None:
        """Create a file that reads as these blocks, in the format that its extension names."""
        if path.endswith(".pdf"):
            draft = f"data/drafts/{PurePosixPath(path).stem}.docx"
            self.write_file(draft, blocks)
            self._call("word_convert_to_pdf", word_file_path=draft, pdf_file_path=path)
        elif path.endswith(".docx"):
            self._call("word_create_new_file", file_path=path)
            self._append_to_document(path, blocks, table_by_width={})
        elif path.endswith(".xlsx"):
            self._call("excel_create_new_file", file_path=path)
            self._call("excel_append_rows", file_path=path, rows=[[line] for line in as_text(blocks).split("\n")])
        else:
            self._call("files_write", file_path=path, contents=as_text(blocks) + "\n")

    def _call(self, tool: str, **arguments: Any) -> str:
        """Call a tool, leaving out the arguments that are None. Return the text of its observation."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return self._episode.call(tool, **given).text

    # Reading.

    @property
    def _inbox(self) -> list[Message]:
        return self._start.emails(self._key.user)

    def _read_file(self, path: str, sheet: str | None = None) -> None:
        match PurePosixPath(path).suffix:
            case ".xlsx":
                self._read_all_pages("excel_read_file", file_path=path, sheet=sheet)
            case ".docx":
                self._read_all_pages("word_read_file", file_path=path)
            case ".pdf":
                self._read_all_pages("pdf_read_file", pdf_file_path=path)
            case _:
                self._read_all_pages("files_read", file_path=path)

    def _read_mail(self, message: Message) -> None:
        """Read a mail and its attachments, each of which has to be saved before it can be read."""
        self._read_all_pages("email_read_email", username=self._key.user, email_id=message.id)
        for name in message.attachments:
            path = self._path_for_attachment(message, name)
            self._save_attachment(message, name, path)
            self._read_file(path)

    def _path_for_attachment(self, message: Message, name: str) -> str:
        """Return the path at which the job wants this attachment, if it does, and otherwise a free one."""
        for check in reversed(self._key.checks):
            if isinstance(check, Copied) and check.mail == message.subject and check.source == name:
                return check.path
        number = 1
        while f"data/received/{number}_{name}" in self._existing_paths:
            number += 1
        return f"data/received/{number}_{name}"

    def _read_all_pages(self, tool: str, **arguments: Any) -> None:
        """Call a reading tool, and go on for as long as its footer offers another page, as an agent would."""
        text = self._call(tool, **arguments)
        next_page = 2
        while text.endswith(f"page={next_page} to go on.]"):
            text = self._call(tool, **arguments, page=next_page)
            next_page += 1

    def _save_attachment(self, message: Message, name: str, path: str) -> None:
        user = self._key.user
        self._call("email_save_attachment", username=user, email_id=message.id, attachment=name, file_path=path)
        self._existing_paths.add(path)

    # Workbooks.

    def _meet_cells(self, check: Cells) -> None:
        from openpyxl.utils.cell import coordinate_to_tuple

        self._prepare_sheet(check.path, check.sheet)
        formulas = check.formulas or {}
        inputs: dict[tuple[int, int], CellInput] = {}
        for cell, value in check.values.items():
            inputs[coordinate_to_tuple(cell)] = formulas.get(cell) or _overwriting(self._style.cell(value))

        sheet = {"file_path": check.path, "sheet": check.sheet}
        if len(inputs) == 1 or (self._style.one_at_a_time and len(inputs) <= _MAX_ONE_AT_A_TIME):
            for (row, column), text in inputs.items():
                self._call("excel_set_cell", **sheet, row_idx=row, column_idx=column, text=text)
        elif inputs:
            top, left, block = _enclosing_block(inputs)
            self._call("excel_set_range", **sheet, row_idx=top, column_idx=left, rows=block)

    def _meet_rows(self, check: Rows) -> None:
        if check.path.endswith(".csv"):
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(self._style.new_table(check))
            self._call("files_write", file_path=check.path, contents=text.getvalue())
            return
        table = check.table_in(self._start) if has_sheet(self._start, check.path, check.sheet) else None
        if table:
            self._change_table(check, table)
        else:
            self._prepare_sheet(check.path, check.sheet)
            self._call("excel_append_rows", file_path=check.path, rows=self._style.new_table(check), sheet=check.sheet)

    def _prepare_sheet(self, path: str, sheet: str | None) -> None:
        """Create the workbook or the sheet, unless it is there already."""
        if path not in self._existing_paths:
            self._call("excel_create_new_file", file_path=path, sheet=sheet)
        elif sheet and (path, sheet) not in self._prepared_sheets and not has_sheet(self._start, path, sheet):
            self._call("excel_add_sheet", file_path=path, sheet=sheet)
        self._existing_paths.add(path)
        self._prepared_sheets.add((path, sheet))

    def _change_table(self, check: Rows, table: TableRows) -> None:
        """Delete a few rows from an existing table, or append some. For any other change, write all its rows anew."""
        unwanted = dict(table.rows)  # by row number; the loop takes out each row that is to stay
        kept_numbers = []
        new_rows: list[Row] = []
        can_keep_order = True
        for wanted in check.rows:
            number = _number_of_row(wanted, unwanted)
            if number is None:
                new_rows.append(wanted)
                continue
            del unwanted[number]
            kept_numbers.append(number)
            if new_rows:  # new rows are appended, so none can come before a row that stays
                can_keep_order = False
        if kept_numbers != sorted(kept_numbers):
            can_keep_order = False

        needs_reordering = check.ordered and not can_keep_order
        if needs_reordering or (unwanted and new_rows) or len(unwanted) > _MAX_ROWS_DELETED_SINGLY:
            self._rewrite_table(check, table)
            return
        sheet = {"file_path": check.path, "sheet": check.sheet}
        for number in reversed(unwanted):  # from the bottom up, so that the other numbers stay valid
            self._call("excel_delete_rows", **sheet, row_idx=number)
        if new_rows:
            self._call("excel_append_rows", **sheet, rows=self._style.row_cells(new_rows))

    def _rewrite_table(self, check: Rows, table: TableRows) -> None:
        """Write the wanted rows over the table's own, and delete whatever is left below them."""
        sheet = {"file_path": check.path, "sheet": check.sheet}
        first_row = table.header_number + 1
        block = []
        for row in self._style.row_cells(check.rows):
            block.append([_overwriting(cell) for cell in row])
        self._call("excel_set_range", **sheet, row_idx=first_row, column_idx=1, rows=block)
        if len(table.rows) > len(block):
            # The tool stops at the last row, so the count may be too high.
            self._call("excel_delete_rows", **sheet, row_idx=first_row + len(block), count=len(table.rows))

    # Texts.

    def _meet_answered(self, check: Answered) -> None:
        self._answers.append(as_text(self._style.blocks(check.content)))

    def _meet_written(self, check: Written) -> None:
        self.write_file(check.path, self._style.blocks(check.content))

    def _meet_edited(self, check: Edited) -> None:
        additions: Sequence[Block] = ()
        if check.adds and check.header_of_new_rows(self._start):
            additions = self._style.table_rows(check.adds)
        elif check.adds:
            additions = self._style.blocks(check.adds)
        if check.path.endswith(".docx"):
            self._edit_document(check, additions)
        else:
            self._rewrite_text(check, additions)

    def _rewrite_text(self, check: Edited, additions: Sequence[Block]) -> None:
        """Write the edited file whole, since only a Word document can be edited in place."""
        lines = []
        for line in self._start.text(check.template or check.path).splitlines():
            if _holds_any(line, check.drops):
                continue
            pieces = [piece if isinstance(piece, str) else self._style.word(piece.new) for piece in check.pieces(line)]
            lines.append("".join(pieces))
        self.write_file(check.path, [*lines, *additions])

    def _edit_document(self, check: Edited, additions: Sequence[Block]) -> None:
        path = check.path
        if check.template:
            self._call("files_copy", source_path=check.template, target_path=path)
        blocks = self._start.document(check.template or path)

        # Deleting renumbers what follows, so it is done from the end.
        for number, table_row in reversed(_places_to_delete(blocks, check.drops)):
            self._call("word_delete_paragraph", file_path=path, number=number, table_row=table_row)
        for swap in check.swaps:
            old_text = swap.within or swap.old
            new_text = old_text.replace(swap.old, self._style.word(swap.new))
            self._call("word_replace_text", file_path=path, old_text=old_text, new_text=new_text)
        self._append_to_document(path, additions, _table_numbers_by_width(blocks, check.drops))

    def _append_to_document(self, path: str, blocks: Sequence[Block], table_by_width: Mapping[int, int]) -> None:
        """Add blocks at the end. A table's rows go into an existing table instead, if one has their width."""
        for is_paragraph, run in groupby(blocks, key=lambda block: isinstance(block, str)):
            if is_paragraph:  # one call can add any number of paragraphs
                self._call("word_write_to_file", file_path=path, contents=as_text(run))
                continue
            for block in run:
                if isinstance(block, Table):
                    existing_table = table_by_width.get(len(block.rows[0]))
                    self._call("word_add_table", file_path=path, rows=block.cells, table=existing_table)
                elif isinstance(block, Heading):
                    self._call("word_write_to_file", file_path=path, contents=block.text, style=f"heading{block.level}")

    # Files.

    def _meet_converted(self, check: Converted) -> None:
        source_app = _APP_BY_SUFFIX[PurePosixPath(check.source).suffix]
        target_app = _APP_BY_SUFFIX[PurePosixPath(check.path).suffix]
        # For example, word_convert_to_pdf(word_file_path=..., pdf_file_path=...).
        paths = {f"{source_app}_file_path": check.source, f"{target_app}_file_path": check.path}
        self._call(f"{source_app}_convert_to_{target_app}", **paths)

    def _meet_absent(self, check: Absent) -> None:
        if check.path in self._existing_paths:
            self._call("files_delete", file_path=check.path)

    def _meet_copied(self, check: Copied) -> None:
        if check.mail is None:
            self._call("files_copy", source_path=check.source, target_path=check.path)
            self._existing_paths.add(check.path)
        elif check.path not in self._existing_paths:  # `read_sources` may have saved it already
            mails = [mail for mail in self._inbox if mail.subject == check.mail and check.source in mail.attachments]
            self._save_attachment(mails[0], check.source, check.path)

    def _meet_moved(self, check: Moved) -> None:
        self._call("files_move", source_path=check.source, target_path=check.path)

    # Mail and events.

    def _meet_sent(self, check: Sent) -> None:
        user = self._key.user
        letter: dict[str, Any] = {"content": as_text(self._style.blocks(check.content))}
        if check.attachments:
            letter["attachments"] = list(check.attachments)
        if check.cc:
            letter["cc"] = list(check.cc)

        # A style that mails people one at a time writes its replies as new mails, with "Re:" in the subject.
        if check.reply and not self._style.one_at_a_time:
            thread = [mail for mail in self._inbox if mail.subject == check.subject and mail.sender == check.to[0]]
            latest = thread[-1]
            self._call("email_reply_email", username=user, email_id=latest.id, reply_all=len(check.to) > 1, **letter)
            return
        subject = f"Re: {check.subject}" if check.reply else check.subject
        if self._style.one_at_a_time and len(check.to) <= _MAX_ONE_AT_A_TIME:
            for person in check.to:
                self._call("email_send_email", sender=user, recipient=[person], subject=subject, **letter)
        else:
            self._call("email_send_email", sender=user, recipient=list(check.to), subject=subject, **letter)

    def _meet_booked(self, check: Booked) -> None:
        old = check.replaces
        for person in check.people:
            for index, start in enumerate(self._style.starts(check, self._start)):
                event = self._event_arguments(check, start)
                # The old event can be moved only once. If the style gives further times, they become new events.
                if index == 0 and old and old in events_of(self._start, person):
                    changes = {f"new_{name}": value for name, value in event.items()}
                    old_start = _time_text(old.start)
                    self._call(
                        "calendar_update_event", user=person, summary=old.summary, time_start=old_start, **changes
                    )
                else:
                    self._call("calendar_create_event", user=person, **event)

    def _event_arguments(self, check: Booked, start: datetime) -> dict[str, str]:
        end = start + timedelta(minutes=check.minutes)
        arguments = {"summary": check.title, "time_start": _time_text(start), "time_end": _time_text(end)}
        description = as_text(self._style.blocks(check.notes)) if check.notes else ""
        if description:
            arguments["description"] = description
        if check.location:
            arguments["location"] = check.location
        return arguments

    def _meet_unbooked(self, check: Unbooked) -> None:
        event = check.event
        for person in check.people:
            self._call("calendar_delete_event", user=person, summary=event.summary, time_start=_time_text(event.start))


def _overwriting(cell: CellInput) -> CellInput:
    """Turn None into empty text. The Excel tools clear a cell for empty text, but leave it as it is for None."""
    return "" if cell is None else cell


def _enclosing_block(inputs: Mapping[tuple[int, int], CellInput]) -> tuple[int, int, list[list[CellInput]]]:
    """Return the top row, the left column and the rows of the smallest block around these cells, with None between."""
    rows = [row for row, _ in inputs]
    columns = [column for _, column in inputs]
    block = []
    for row in range(min(rows), max(rows) + 1):
        block.append([inputs.get((row, column)) for column in range(min(columns), max(columns) + 1)])
    return min(rows), min(columns), block


def _number_of_row(wanted: Row, rows_by_number: Mapping[int, Sequence[object]]) -> int | None:
    for number, row in rows_by_number.items():
        if all(map(same, row, wanted)):
            return number
    return None


def _places_to_delete(blocks: Sequence[Block], drops: Sequence[str]) -> list[tuple[int, int | None]]:
    """Find the lines that hold a phrase to be dropped. Return each one's block number, and its row if in a table."""
    places = []
    for number, block in enumerate(blocks, start=1):
        for row, line in enumerate(as_text([block]).split("\n"), start=1):
            if _holds_any(line, drops):
                places.append((number, row if isinstance(block, Table) else None))
    return places


def _table_numbers_by_width(blocks: Sequence[Block], drops: Sequence[str]) -> dict[int, int]:
    """Return the number that each table will have once the dropped paragraphs are gone, by its count of columns."""
    kept = [block for block in blocks if isinstance(block, Table) or not _holds_any(as_text([block]), drops)]
    return {len(block.rows[0]): number for number, block in enumerate(kept, start=1) if isinstance(block, Table)}


def _holds_any(line: str, phrases: Sequence[str]) -> bool:
    return any(phrase in line for phrase in phrases)


def _time_text(when: datetime) -> str:
    return when.isoformat(sep=" ")
