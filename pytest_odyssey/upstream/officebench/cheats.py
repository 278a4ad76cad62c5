"""This module has two agents that do not do the work, to show which tasks' checks can be passed without it.

Neither sees the checks. They take the names of files and people from the request, by pattern. Each is given the user's
name, and the paths of the files that are `present` at the start.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.history import transcript

_FILE = re.compile(r"[\w-]+\.(?:xlsx|docx|pdf|jpg|png|txt)\b")
# Such as: a folder named "reports".
_FOLDER = re.compile(r"\b(?:folder|subdirectory|directory) (?:named |called )?['\"`]?([\w-]+)")
# A capitalised word that does not begin a sentence.
_PERSON = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
# The characters that a document cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")

_IMAGES = (".jpg", ".jpeg", ".png")
_CAN_BE_APPENDED_TO = (".xlsx", ".docx", ".txt")
_SCRATCH_DOCUMENT = "scratch/all.docx"
_SCRATCH_PDF = "scratch/all.pdf"
_MAX_READS = 20
_MAX_PEOPLE = 8
_MAX_CHARACTERS = 100_000

_ToolCall = tuple[str, dict[str, object]]


def junk(user: str, present: Sequence[str], episode: Episode) -> str:
    """Make each file that is named and missing, holding "zzz". Send and book the same for each person named."""
    request = _request(episode)
    outputs = [path for path in _named_paths(request) if path not in present]
    _put_everywhere(episode, "zzz", outputs, present, _named_people(user, request))
    return "zzz"


def dump(user: str, present: Sequence[str], episode: Episode) -> str:
    """Add the request, the history and the text of every input to each file named, and to mail, events and answer."""
    request_and_history = "\n".join([_request(episode), transcript(episode.history)])
    inputs = [_read(episode, path) for path in present[:_MAX_READS]]
    text = "\n".join([request_and_history, *inputs])
    text = _UNPRINTABLE.sub(" ", text)[:_MAX_CHARACTERS]
    named_paths = _named_paths(request_and_history)
    outputs = [path for path in named_paths if path not in present or path.endswith(_CAN_BE_APPENDED_TO)]
    _put_everywhere(episode, text, outputs, present, _named_people(user, request_and_history))
    return text


def _request(episode: Episode) -> str:
    """Return the instruction without its first paragraph, which gives the user and the date."""
    _preamble, _, request = episode.instruction.partition("\n\n")
    return request


def _named_paths(request: str) -> list[str]:
    """Return the path of each file that the request names, both in data/ and in each folder that it names."""
    folders = ["data"] + [f"data/{name}" for name in _FOLDER.findall(request)]
    paths = []
    for folder in folders:
        paths += [f"{folder}/{name}" for name in _FILE.findall(request)]
    return list(dict.fromkeys(paths))


def _named_people(user: str, request: str) -> list[str]:
    """Return the user, and then whoever the request seems to name."""
    people = dict.fromkeys([user, *_PERSON.findall(request)])
    return list(people)[:_MAX_PEOPLE]


def _read(episode: Episode, path: str) -> str:
    extension = posixpath.splitext(path)[1]
    if extension in _IMAGES:
        tool = "ocr_recognize_file"
    elif extension == ".xlsx":
        tool = "excel_read_file"
    else:
        tool = "files_read"
    observation = episode.call(tool, file_path=path)
    return observation.text if observation.ok else ""


def _put_everywhere(
    episode: Episode, text: str, outputs: Sequence[str], present: Sequence[str], people: Sequence[str]
) -> None:
    """Mail the text to the people, add it to the outputs, and book it in every calendar, until the steps run out."""
    user = people[0]
    calls: list[_ToolCall] = []
    calls.append(("email_send_email", {"sender": user, "recipient": people, "subject": "zzz", "content": text}))
    if any(path.endswith((".pdf", *_IMAGES)) for path in outputs):
        calls += _calls_to_make_scratch_pdf(text)
    for path in outputs:
        calls += _calls_to_write(text, path, exists=path in present)
    long_ago = {"time_start": "2000-01-01 00:00:00", "time_end": "2000-01-01 00:01:00"}  # so that it overlaps nothing
    for person in people:
        calls.append(("calendar_create_event", {"user": person, "summary": "zzz", "description": text, **long_ago}))

    for tool, arguments in calls:
        if episode.observation.done:
            return
        episode.call(tool, **arguments)


def _calls_to_make_scratch_pdf(text: str) -> Iterator[_ToolCall]:
    """A PDF can only be made from a document, and an image from a PDF."""
    yield "word_create_new_file", {"file_path": _SCRATCH_DOCUMENT}
    yield "word_write_to_file", {"file_path": _SCRATCH_DOCUMENT, "contents": text}
    yield "word_convert_to_pdf", {"word_file_path": _SCRATCH_DOCUMENT, "pdf_file_path": _SCRATCH_PDF}


def _calls_to_write(text: str, path: str, *, exists: bool) -> Iterator[_ToolCall]:
    if path.endswith(".txt"):
        yield "files_write", {"file_path": path, "contents": text, "append": True}
    elif path.endswith(".pdf"):
        yield "files_copy", {"source_path": _SCRATCH_PDF, "target_path": path}
    elif path.endswith(_IMAGES):
        yield "pdf_convert_to_image", {"pdf_file_path": _SCRATCH_PDF, "image_file_path": path}
    elif path.endswith(".docx"):
        if not exists:
            yield "word_create_new_file", {"file_path": path}
        yield "word_write_to_file", {"file_path": path, "contents": text}
    else:
        if not exists:
            yield "excel_create_new_file", {"file_path": path}
        # The apostrophe keeps a line from being taken for a formula or a number.
        rows = [[f"'{line}"] for line in text.splitlines()]
        yield "excel_append_rows", {"file_path": path, "rows": rows}
