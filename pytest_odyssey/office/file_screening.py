"""Opening the files that an agent made byte by byte in a child process, before the worker does.

A few kilobytes can keep openpyxl or PDFium busy for ever, and in the worker nothing could stop them. A file that is
merely corrupt passes: the tools and the checks say what is wrong with it.
"""

import contextlib
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime

from pytest_odyssey.core.errors import ActionError

SECONDS = 20.0
"""Of CPU, for all the files of one command."""
MEMORY_BYTES = 1_000_000_000
_WALL_SECONDS = 50
_PAST_A_LIMIT = 3


def screen_files(files: Mapping[str, bytes]) -> None:
    """Raises ActionError, naming the file that cannot be opened within the limits."""
    suspects = [(path, content) for path, content in files.items() if _readers(path, content)]
    if not suspects:
        return
    order = pickle.dumps((suspects, SECONDS, MEMORY_BYTES))
    child = subprocess.run([sys.executable, "-P", "-m", __name__], input=order, capture_output=True, check=False)
    if child.returncode == 0:
        return
    # Status 1 is a fault of ours, or a machine so busy that the time ran out first. Neither is the agent's doing.
    if not (begun := child.stdout.count(b"\0")) or child.returncode == 1:
        raise RuntimeError(f"a command's files could not be tried: {child.stderr.decode(errors='replace')[-2000:]}")
    raise ActionError(
        f"Opening {suspects[begun - 1][0]} went past the limit of {SECONDS:g} s or {MEMORY_BYTES // 10**6:,} MB."
    )


def _readers(path: str, content: bytes) -> list[Callable[[str, bytes], object]]:
    """By content where that tells, since a file can be renamed."""
    readers: list[Callable[[str, bytes], object]] = []
    if b"PK\x05\x06" in content:
        readers += [_open_workbook, _open_workbook_as_officebench_does, _open_document]
    if b"%PDF" in content or b"startxref" in content:
        readers += [_read_pdf, _draw_pdf]
    if path.lower().endswith(".eml"):
        readers.append(_open_mail)
    if path.lower().endswith(".ics") and b"RRULE" in content.upper():
        readers.append(_follow_series)
    return readers


def _open(path: str, content: bytes) -> None:
    for reader in _readers(path, content):
        with contextlib.suppress(Exception):
            reader(path, content)


def _open_workbook(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import xlsx

    xlsx.load(path, content)


def _open_workbook_as_officebench_does(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats.workbook import with_openpyxl

    with_openpyxl.load(path, content)


def _open_document(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import docx

    docx.view(path, content)


def _read_pdf(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import pdf_reader

    pdf_reader.pages(path, content)


def _draw_pdf(path: str, content: bytes) -> None:
    import pypdfium2

    document = pypdfium2.PdfDocument(content)
    document.init_forms()
    for number in range(len(document)):
        with contextlib.suppress(pypdfium2.PdfiumError):
            page = document[number]
            page.render(scale=200 / max(*page.get_size(), 1))


def _open_mail(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import eml_reader

    for name, attached in eml_reader.parse(path, content).attachments.items():
        _open(name, attached)


def _follow_series(path: str, content: bytes) -> None:
    """A rule that no day ever meets is followed to the year 9999."""
    from pytest_odyssey.office.formats.agenda import Agenda

    calendar = Agenda(path, content, None)
    calendar.everything(calendar.horizon(datetime.min))


def _watch(seconds: float, memory_bytes: int) -> None:
    """Limits set in the kernel would raise MemoryError, which the readers take for a corrupt file."""
    import psutil

    while time.process_time() < seconds and psutil.Process().memory_info().rss < memory_bytes:
        time.sleep(0.1)
    os._exit(_PAST_A_LIMIT)


def _main() -> None:
    faulthandler.dump_traceback_later(_WALL_SECONDS, exit=True)
    suspects, seconds, memory_bytes = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_watch, args=[seconds, memory_bytes], daemon=True).start()
    for path, content in suspects:
        os.write(1, b"\0")
        _open(path, content)
    os._exit(0)


if __name__ == "__main__":
    _main()
