"""Reads and writes an accepted baseline, the file that later runs are compared with.

It is a `results.jsonl` whose lines also say which run they came from, and hold an outline of their episode: its
briefing, calls and model requests, with a digest (a hash) of each text. Most of the texts are cut short or left out, so
that the file is small enough to commit.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.runs.code import COMMIT_DIGITS_SHOWN, Code
from pytest_odyssey.runs.episodes import json_line
from pytest_odyssey.runs.outlines import Outline, OutlinedRequest, OutlinedStep, OutlinedText, outline
from pytest_odyssey.runs.run import Run, read_json_lines
from pytest_odyssey.runs.withholding import shareable

if TYPE_CHECKING:
    from pydantic import TypeAdapter

DEFAULT_NAME = "odyssey-baseline.jsonl"

_ARGUMENT_CHARACTERS_KEPT = 200
_PROMPT_CHARACTERS_KEPT = 400
_LONGEST_SHARED_TEXT = 50_000
_REQUEST_PARTS_KEPT = 100


@dataclass(frozen=True)
class BaselineEntry:
    """This is one episode, as a baseline holds it."""

    result: Result
    source: str | None
    """The agent and the run that it came from, in words."""
    outline: Outline | None
    """None if its trace was not kept."""


class EntryReader:
    """This reads a run's episodes as entries, from a run folder, an accepted baseline or a bare results.jsonl."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def entry(self, result: Result) -> BaselineEntry:
        """Return the entry for one of the run's results. Raises OdysseyError if the episode's files are damaged."""
        if self._run.folder is None:
            return self._entries_in_file[result.key]
        episode = self._run.episode(result)
        outlined = outline(episode, secret=is_secret(result.seed)) if episode else None
        return BaselineEntry(result, _describe_source(self._run), outlined)

    def sources(self) -> list[str]:
        """Return the distinct runs that the entries came from, in words."""
        if self._run.folder:
            sources = [_describe_source(self._run)]
        else:
            sources = [entry.source for entry in self._entries_in_file.values()]
        return [source for source in dict.fromkeys(sources) if source]

    @cached_property
    def _entries_in_file(self) -> dict[tuple[str, int], BaselineEntry]:
        results = {result.key: result for result in self._run.results}
        entries = []
        for where, line in read_json_lines(self._run.path):
            assert isinstance(line, dict), "the run has been read, so each line is a result"
            source = line.get("source")
            entry = BaselineEntry(
                result=results[line["task"], int(line["trial"])],
                source=source if isinstance(source, str) else None,
                outline=_outline_from_json(line.get("outline"), where),
            )
            entries.append(entry)
        return {entry.result.key: entry for entry in _with_shared_texts_restored(entries)}


def _describe_source(run: Run) -> str | None:
    if not run.agent:
        return None
    parts = [run.agent]
    if label := run.options.get("label"):
        parts.append(f"labelled {label}")
    code = Code.stored(run.head)
    if code and code.commit:
        parts.append(f"at commit {code.commit[:COMMIT_DIGITS_SHOWN]}")
    parts.append(f"run {run.name}")
    return ", ".join(parts)


def _with_shared_texts_restored(entries: Sequence[BaselineEntry]) -> Iterator[BaselineEntry]:
    """Put shared texts back into every entry. The file spells each out only where it first occurs."""
    whole_texts: dict[str, OutlinedText] = {}
    for entry in entries:
        for opening in _opening_texts(entry):
            if opening.text and opening.whole:
                whole_texts[opening.digest] = opening
    for entry in entries:
        if entry.outline:
            restored = entry.outline.map_texts(lambda text: whole_texts.get(text.digest, text))
            yield replace(entry, outline=restored)
        else:
            yield entry


def _opening_texts(entry: BaselineEntry) -> list[OutlinedText]:
    """Return what the agent, and its model, were given before the first step."""
    if entry.outline is None:
        return []
    texts = list(entry.outline.briefing.values())
    if entry.outline.requests:
        texts += entry.outline.requests[0].changes.values()
    return texts


def write_baseline(path: Path, entries: Iterable[BaselineEntry]) -> None:
    """Write the baseline so that a reader finds the old file or the new one, and never half."""
    in_order = sorted(entries, key=lambda entry: entry.result.key)
    content = b"".join(_lines(in_order))
    path = path.resolve()  # so that a symbolic link stays a link
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OdysseyError(f"cannot write {path}: {error.strerror}") from None


def _lines(entries: Sequence[BaselineEntry]) -> Iterator[bytes]:
    abridger = _Abridger(entries)
    for entry in entries:
        line = replace(shareable(entry.result), folder=None).to_json()
        line["source"] = entry.source
        if entry.outline:
            outlined = entry.outline.without_text() if is_secret(entry.result.seed) else entry.outline
            line["outline"] = _outline_to_json(abridger.abridge(outlined))
        yield json_line(line)


class _Abridger:
    """This cuts the outlines of one baseline down.

    A text that several tasks open with, such as a system prompt, is kept whole, but only where it first occurs.
    """

    def __init__(self, entries: Iterable[BaselineEntry]) -> None:
        self._tasks_by_digest: dict[str, set[str]] = defaultdict(set)
        self._digests_kept_whole: set[str] = set()
        for entry in entries:
            for text in _opening_texts(entry):
                self._tasks_by_digest[text.digest].add(entry.result.task)

    def abridge(self, outlined: Outline) -> Outline:
        briefing = {place: self._abridge_opening(text, length=0) for place, text in outlined.briefing.items()}
        requests = self._abridge_requests(outlined.requests)
        steps = [
            OutlinedStep(step.tool, step.arguments.cut(_ARGUMENT_CHARACTERS_KEPT), step.result.digest_only())
            for step in outlined.moves
        ]
        return Outline(
            briefing=briefing,
            moves=steps,
            answer=outlined.answer.cut(_ARGUMENT_CHARACTERS_KEPT),
            requests=requests,
            has_all_requests=outlined.has_all_requests and len(requests) == len(outlined.requests),
        )

    def _abridge_requests(self, requests: Sequence[OutlinedRequest]) -> list[OutlinedRequest]:
        """Keep some text of the first request, and the digests of as many later ones as there is room for."""
        if not requests:
            return []
        first, *later = requests
        changes = {place: self._abridge_opening(text, _PROMPT_CHARACTERS_KEPT) for place, text in first.changes.items()}
        kept = [OutlinedRequest(first.after_step, changes)]

        parts_so_far = len(first.changes)
        for request in later:
            parts_so_far += len(request.changes)
            if parts_so_far > _REQUEST_PARTS_KEPT:
                break
            changes = {place: text.digest_only() for place, text in request.changes.items()}
            kept.append(OutlinedRequest(request.after_step, changes))
        return kept

    def _abridge_opening(self, opening: OutlinedText, length: int) -> OutlinedText:
        if opening.digest in self._digests_kept_whole:
            return opening.digest_only()
        is_shared = len(self._tasks_by_digest[opening.digest]) > 1
        if is_shared and opening.whole and len(opening.text) <= _LONGEST_SHARED_TEXT:
            self._digests_kept_whole.add(opening.digest)
            return opening
        return opening.cut(length)


def _outline_to_json(outlined: Outline) -> object:
    return {
        "briefing": _texts_to_json(outlined.briefing),
        "moves": [(step.tool, _text_to_json(step.arguments), _text_to_json(step.result)) for step in outlined.moves],
        "answer": _text_to_json(outlined.answer),
        "requests": [(request.after_step, _texts_to_json(request.changes)) for request in outlined.requests],
        "has_all_requests": outlined.has_all_requests,
    }


def _texts_to_json(texts: dict[str, OutlinedText]) -> dict[str, object]:
    return {place: _text_to_json(text) for place, text in texts.items()}


def _text_to_json(outlined: OutlinedText) -> list[object]:
    if outlined.text or outlined.whole:
        return list(outlined)
    return [outlined.digest]  # the other two fields are at their defaults


def _outline_from_json(stored: object, where: str) -> Outline | None:
    import pydantic

    if stored is None:
        return None
    try:
        return _outline_adapter().validate_python(stored)
    except pydantic.ValidationError:
        raise OdysseyError(f"{where}: its outline is damaged. `odyssey accept --replace` writes it afresh") from None


@cache
def _outline_adapter() -> "TypeAdapter[Outline]":
    import pydantic

    return pydantic.TypeAdapter(Outline)
