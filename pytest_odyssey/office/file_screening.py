"""Protects the pytest process from files that would hang it, by opening them in a child process first.

An agent can write any bytes that it likes, with a shell or with `files_write`. A few kilobytes can keep openpyxl or
PDFium busy for ever, and only a child process can be stopped. A file that is merely corrupt passes the screening: the
tools and the checks say later what is wrong with it.

The child process runs this same module.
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
"""The CPU time allowed for opening all the files of one call."""
MEMORY_BYTES = 1_000_000_000
_WALL_SECONDS = 50  # a limit by the clock, for a child that hangs without using the CPU

# The child writes this byte to its standard output before each file, so the parent can tell which file it died on.
_FILE_STARTED = b"\0"
_EXIT_ERROR = 1
"""The status of an uncaught exception in the child, and of its running out of wall time."""
_EXIT_PAST_A_LIMIT = 3

_ZIP_END_MARKER = b"PK\x05\x06"  # workbooks and Word files are zip archives
_THUMBNAIL_PIXELS = 200

_Reader = Callable[[str, bytes], object]


def screen_files(files: Mapping[str, bytes]) -> None:
    """Open the files in a child process, and raise ActionError if one takes too much time or memory."""
    risky_files = [(path, content) for path, content in files.items() if _readers(path, content)]
    if not risky_files:
        return
    request = pickle.dumps((risky_files, SECONDS, MEMORY_BYTES))
    child = subprocess.run([sys.executable, "-P", "-m", __name__], input=request, capture_output=True, check=False)
    if child.returncode == 0:
        return

    files_started = child.stdout.count(_FILE_STARTED)
    if files_started == 0 or child.returncode == _EXIT_ERROR:
        # This is a bug here, or a machine so busy that the wall time ran out first. Neither is the agent's doing.
        error_output = child.stderr.decode(errors="replace")
        raise RuntimeError(f"a command's files could not be tried: {error_output[-2000:]}")
    path, _ = risky_files[files_started - 1]
    raise ActionError(f"Opening {path} went past the limit of {SECONDS:g} s or {MEMORY_BYTES // 10**6:,} MB.")


def _readers(path: str, content: bytes) -> list[_Reader]:
    """Return every way in which the office might open this file. Content counts, because a file can be renamed."""
    readers: list[_Reader] = []
    if _ZIP_END_MARKER in content:
        readers += [_open_workbook, _open_workbook_as_officebench_does, _open_document]
    if b"%PDF" in content or b"startxref" in content:
        readers += [_read_pdf, _draw_pdf]
    if path.lower().endswith(".eml"):
        readers.append(_open_mail)
    if path.lower().endswith(".ics") and b"RRULE" in content.upper():
        readers.append(_expand_repeating_events)
    return readers


# Everything below runs in the child. Each reader imports its library itself, so that the child starts quickly.


def _open_in_every_way(path: str, content: bytes) -> None:
    for reader in _readers(path, content):
        with contextlib.suppress(Exception):  # only the time and memory that it takes matter here
            reader(path, content)


def _open_workbook(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import xlsx

    xlsx.load(path, content)


def _open_workbook_as_officebench_does(path: str, content: bytes) -> None:
    """Open it with openpyxl, which the checks of the tasks from the OfficeBench benchmark use."""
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
    for index in range(len(document)):
        with contextlib.suppress(pypdfium2.PdfiumError):
            page = document[index]
            width, height = page.get_size()
            page.render(scale=_THUMBNAIL_PIXELS / max(width, height, 1))


def _open_mail(path: str, content: bytes) -> None:
    from pytest_odyssey.office.formats import eml_reader

    for name, attachment in eml_reader.parse(path, content).attachments.items():
        _open_in_every_way(name, attachment)


def _expand_repeating_events(path: str, content: bytes) -> None:
    """List all of a calendar's dates. This can be slow: a rule that no day meets is followed to the year 9999."""
    from pytest_odyssey.office.formats.agenda import Agenda

    calendar = Agenda(path, content, None)
    calendar.everything(calendar.horizon(datetime.min))


def _exit_at_limits(seconds: float, memory_bytes: int) -> None:
    """End the process once it has used this much CPU time or memory.

    A limit set in the kernel would not do: it raises MemoryError, which the readers take for a corrupt file.
    """
    import psutil

    while time.process_time() < seconds and psutil.Process().memory_info().rss < memory_bytes:
        time.sleep(0.1)
    os._exit(_EXIT_PAST_A_LIMIT)


def _child_main() -> None:
    faulthandler.dump_traceback_later(_WALL_SECONDS, exit=True)
    files, seconds, memory_bytes = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_at_limits, args=[seconds, memory_bytes], daemon=True).start()
    for path, content in files:
        os.write(sys.stdout.fileno(), _FILE_STARTED)
        _open_in_every_way(path, content)
    os._exit(0)


if __name__ == "__main__":
    _child_main()
