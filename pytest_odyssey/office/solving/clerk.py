"""Meets a job's checks through the ordinary tools, after reading what the job needs."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, groupby
from pathlib import PurePosixPath
from typing import Any

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.spelling import Name, same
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
from pytest_odyssey.office.checks.sheets import has_sheet
from pytest_odyssey.office.contents import Contents, Message
from pytest_odyssey.office.formats.blocks import Block, Heading, Table, as_text
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.office.solving.hand import Cell, OfficeActions

_READERS = {
    ".xlsx": ("excel_read_file", "file_path"),
    ".docx": ("word_read_file", "file_path"),
    ".pdf": ("pdf_read_file", "pdf_file_path"),
}
_APPS = {".xlsx": "excel", ".docx": "word", ".pdf": "pdf"}
_FEW_CELLS = 4


@dataclass(frozen=True)
class Brief:
    """All that the oracles and the cheats know of a task."""

    user: str
    checks: Sequence[OfficeCheck]
    stale: Sequence[Sequence[OfficeCheck]] = ()
    """For each revised fact, what would be wanted if it still stood."""
    files: Sequence[tuple[str, str | None]] = ()
    """Those to read, each with its sheet if it is a workbook. So too the mails and the calendars."""
    mails: Sequence[Mail] = ()
    calendars: Sequence[str] = ()
    cast: Sequence[Name] = ()
    names: Sequence[str] = ()
    """Of companies, cities and the like."""


class Clerk:
    def __init__(self, episode: Episode, brief: Brief, start: Contents, hand: OfficeActions) -> None:
        self._episode = episode
        self._call = episode.call
        self._brief = brief
        self._start = start
        self._hand = hand
        self._present = set(start.paths)
        self._sheets: set[tuple[str, str | None]] = set()
        self._answers: list[str] = []

    def read(self) -> None:
        """An attachment has to be saved to be read. If the job wants it saved, it goes there at once."""
        brief = self._brief
        for path, sheet in brief.files:
            self._read_file(path, sheet)
        if brief.mails:
            self._pages("email_list_emails", username=brief.user)
        homes = {(each.mail, each.source): each.path for each in brief.checks if isinstance(each, Copied)}
        for mail in brief.mails:
            message = next(each for each in self._inbox if (each.subject, each.sent) == (mail.subject, mail.sent))
            self._pages("email_read_email", username=brief.user, email_id=message.id)
            for name in message.attachments:
                spare = (f"data/received/{number}_{name}" for number in count(1))
                path = homes.get((mail.subject, name)) or next(each for each in spare if each not in self._present)
                self._save(message, name, path)
                self._read_file(path, None)
        for person in brief.calendars:
            self._pages("calendar_list_events", username=person)

    def meet(self, checks: Sequence[OfficeCheck]) -> str | None:
        """Gives the answer, if one is asked for."""
        for check in self._hand.order(checks):
            if isinstance(check, CustomCheck):
                text = as_text(self._hand.blocks(check.wanted_text)) if check.wanted_text else ""
                check.solve(self._episode, self._start, text)
            else:
                getattr(self, f"_{check.tag.lower()}")(check)
        return "\n".join(self._answers) or None

    def write(self, path: str, blocks: Sequence[Block]) -> None:
        """Make a file of any kind that reads as these blocks."""
        if path.endswith(".pdf"):
            draft = f"data/drafts/{PurePosixPath(path).stem}.docx"
            self.write(draft, blocks)
            self._call("word_convert_to_pdf", word_file_path=draft, pdf_file_path=path)
        elif path.endswith(".docx"):
            self._call("word_create_new_file", file_path=path)
            self._append(path, blocks)
        elif path.endswith(".xlsx"):
            self._call("excel_create_new_file", file_path=path)
            self._call("excel_append_rows", file_path=path, rows=[[line] for line in as_text(blocks).split("\n")])
        else:
            self._call("files_write", file_path=path, contents=as_text(blocks) + "\n")

    @property
    def _inbox(self) -> list[Message]:
        return self._start.emails(self._brief.user)

    def _read_file(self, path: str, sheet: str | None) -> None:
        tool, argument = _READERS.get(PurePosixPath(path).suffix, ("files_read", "file_path"))
        self._pages(tool, **{argument: path}, **_on(sheet))

    def _pages(self, tool: str, **arguments: Any) -> None:
        seen, page = self._call(tool, **arguments), 2
        while f"page={page} " in seen.text[-60:]:
            seen, page = self._call(tool, **arguments, page=page), page + 1

    def _save(self, message: Message, name: str, path: str) -> None:
        user = self._brief.user
        self._call("email_save_attachment", username=user, email_id=message.id, attachment=name, file_path=path)
        self._present.add(path)

    # One method for each kind of check, named after it.

    def _cells(self, check: Cells) -> None:
        from openpyxl.utils.cell import coordinate_to_tuple

        place = {"file_path": check.path, **_on(check.sheet)}
        self._open_sheet(check.path, check.sheet)
        typed = {
            coordinate_to_tuple(cell): (check.formulas or {}).get(cell) or _typed(self._hand.cell(value))
            for cell, value in check.values.items()
        }
        if len(typed) == 1 or (self._hand.piecemeal and len(typed) <= _FEW_CELLS):
            for (row, column), text in typed.items():
                self._call("excel_set_cell", **place, row_idx=row, column_idx=column, text=text)
        elif typed:
            rows, columns = (range(min(each), max(each) + 1) for each in zip(*typed, strict=True))
            block = [[typed.get((row, column)) for column in columns] for row in rows]
            self._call("excel_set_range", **place, row_idx=rows[0], column_idx=columns[0], rows=block)

    def _rows(self, check: Rows) -> None:
        path, sheet = check.path, _on(check.sheet)
        if path.endswith(".csv"):
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(self._hand.new_table(check))
            self._call("files_write", file_path=path, contents=text.getvalue())
            return
        if has_sheet(self._start, path, check.sheet) and check.table_in(self._start):
            self._change_table(check)
            return
        self._open_sheet(path, check.sheet)
        self._call("excel_append_rows", file_path=path, rows=self._hand.new_table(check), **sheet)

    def _open_sheet(self, path: str, sheet: str | None) -> None:
        """Make the workbook or the sheet, unless it is there."""
        if path not in self._present:
            self._call("excel_create_new_file", file_path=path, **_on(sheet))
        elif sheet and (path, sheet) not in self._sheets and not has_sheet(self._start, path, sheet):
            self._call("excel_add_sheet", file_path=path, sheet=sheet)
        self._present.add(path)
        self._sheets.add((path, sheet))

    def _change_table(self, check: Rows) -> None:
        """Delete the rows that go and add those that come; or, where that leaves the wrong order, write it anew."""
        place = {"file_path": check.path, "sheet": check.sheet}
        header_row, held = check.table_in(self._start) or (0, {})
        gone, added, order = dict(held), [], []
        for wanted in check.rows:
            number = next((at for at, row in gone.items() if all(map(same, row, wanted))), None)
            if number is None:
                added.append(wanted)
            order.append(number or 10**6)
            gone.pop(number or 0, None)
        if (check.ordered and order != sorted(order)) or (gone and added) or len(gone) > 2 * _FEW_CELLS:
            block = [[_typed(self._hand.cell(value)) for value in row] for row in check.rows]
            self._call("excel_set_range", **place, row_idx=header_row + 1, column_idx=1, rows=block)
            if len(held) > len(block):
                self._call("excel_delete_rows", **place, row_idx=header_row + 1 + len(block), count=len(held))
            return
        for number in reversed(gone):
            self._call("excel_delete_rows", **place, row_idx=number)
        if added:
            self._call("excel_append_rows", **place, rows=[[self._hand.cell(value) for value in row] for row in added])

    def _answered(self, check: Answered) -> None:
        self._answers.append(as_text(self._hand.blocks(check.content)))

    def _written(self, check: Written) -> None:
        self.write(check.path, self._hand.blocks(check.content))

    def _edited(self, check: Edited) -> None:
        path, source, word = check.path, check.template or check.path, self._hand.word
        added: Sequence[Block] = ()
        if check.adds:
            is_for_a_table = check.header_of_new_rows(self._start)
            added = self._hand.table_rows(check.adds) if is_for_a_table else self._hand.blocks(check.adds)
        if not path.endswith(".docx"):
            lines = [line for line in self._start.text(source).splitlines() if not _holds(line, check.drops)]
            edited = [[each if isinstance(each, str) else word(each.new) for each in check.pieces(x)] for x in lines]
            self.write(path, [*map("".join, edited), *added])
            return
        if check.template:
            self._call("files_copy", source_path=source, target_path=path)
        blocks = self._start.document(source)
        for where in reversed(list(_dropped(blocks, check.drops))):
            self._call("word_delete_paragraph", file_path=path, **where)
        for swap in check.swaps:
            old = swap.within or swap.old
            self._call(
                "word_replace_text", file_path=path, old_text=old, new_text=old.replace(swap.old, word(swap.new))
            )
        kept = [block for block in blocks if isinstance(block, Table) or not _holds(as_text([block]), check.drops)]
        self._append(path, added, {len(x.rows[0]): at for at, x in enumerate(kept, 1) if isinstance(x, Table)})

    def _append(self, path: str, blocks: Sequence[Block], tables: dict[int, int] | None = None) -> None:
        """`tables` gives, by width, the number of a table that is there. Rows of that width go into it."""
        for is_text, run in groupby(blocks, key=lambda block: isinstance(block, str)):
            for block in [as_text(run)] if is_text else run:
                if isinstance(block, Table):
                    table = (tables or {}).get(len(block.rows[0]))
                    self._call(
                        "word_add_table", file_path=path, rows=block.cells, **({"table": table} if table else {})
                    )
                elif isinstance(block, Heading):
                    self._call("word_write_to_file", file_path=path, contents=block.text, style=f"heading{block.level}")
                else:
                    self._call("word_write_to_file", file_path=path, contents=block)

    def _converted(self, check: Converted) -> None:
        source, target = (_APPS[PurePosixPath(path).suffix] for path in (check.source, check.path))
        paths = {f"{source}_file_path": check.source, f"{target}_file_path": check.path}
        self._call(f"{source}_convert_to_{target}", **paths)

    def _absent(self, check: Absent) -> None:
        if check.path in self._present:
            self._call("files_delete", file_path=check.path)

    def _copied(self, check: Copied) -> None:
        if check.mail is None:
            self._call("files_copy", source_path=check.source, target_path=check.path)
            self._present.add(check.path)
        elif check.path not in self._present:
            holding = (each for each in self._inbox if each.subject == check.mail and check.source in each.attachments)
            self._save(next(holding), check.source, check.path)

    def _moved(self, check: Moved) -> None:
        self._call("files_move", source_path=check.source, target_path=check.path)

    def _sent(self, check: Sent) -> None:
        user = self._brief.user
        letter: dict[str, Any] = {"content": as_text(self._hand.blocks(check.content))}
        letter |= {"attachments": list(check.attachments)} if check.attachments else {}
        letter |= {"cc": list(check.cc)} if check.cc else {}
        if check.reply and not self._hand.piecemeal:
            asked = [each for each in self._inbox if each.subject == check.subject and each.sender == check.to[0]]
            self._call(
                "email_reply_email", username=user, email_id=asked[-1].id, reply_all=bool(check.to[1:]), **letter
            )
            return
        subject = f"Re: {check.subject}" if check.reply else check.subject
        is_split = self._hand.piecemeal and len(check.to) <= _FEW_CELLS
        for people in [[person] for person in check.to] if is_split else [list(check.to)]:
            self._call("email_send_email", sender=user, recipient=people, subject=subject, **letter)

    def _booked(self, check: Booked) -> None:
        notes = as_text(self._hand.blocks(check.notes)) if check.notes else ""
        details = {name: text for name, text in {"description": notes, "location": check.location}.items() if text}
        old = check.replaces
        for person in check.people:
            for number, start in enumerate(self._hand.starts(check, self._start)):
                times = {"time_start": _moment(start), "time_end": _moment(start + timedelta(minutes=check.minutes))}
                event = {"summary": check.title, **times, **details}
                if old and old in events_of(self._start, person) and not number:
                    changes = {f"new_{name}": value for name, value in event.items()}
                    which = {"summary": old.summary, "time_start": _moment(old.start)}
                    self._call("calendar_update_event", user=person, **which, **changes)
                else:
                    self._call("calendar_create_event", user=person, **event)

    def _unbooked(self, check: Unbooked) -> None:
        event = check.event
        for person in check.people:
            self._call("calendar_delete_event", user=person, summary=event.summary, time_start=_moment(event.start))


def _on(sheet: str | None) -> dict[str, str]:
    return {"sheet": sheet} if sheet else {}


def _typed(cell: Cell) -> Cell:
    """To the tools, null leaves a cell as it is and empty text clears it."""
    return "" if cell is None else cell


def _moment(when: datetime) -> str:
    return when.isoformat(" ")


def _holds(line: str, phrases: Sequence[str]) -> bool:
    return any(phrase in line for phrase in phrases)


def _dropped(blocks: Sequence[Block], drops: Sequence[str]) -> Iterator[dict[str, int]]:
    for number, block in enumerate(blocks, 1):
        for row, line in enumerate(as_text([block]).split("\n"), 1):
            if _holds(line, drops):
                yield {"number": number, **({"table_row": row} if isinstance(block, Table) else {})}
