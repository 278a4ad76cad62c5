"""An accepted baseline: a `results.jsonl` whose lines also say where they came from, and outline their episodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import json_line
from pytest_odyssey.runs.outlines import Outline, OutlinedStep, OutlinedText, Request, outline
from pytest_odyssey.runs.run import Run, records
from pytest_odyssey.runs.withholding import shareable

if TYPE_CHECKING:
    from pydantic import TypeAdapter

DEFAULT_NAME = "odyssey-baseline.jsonl"

# In characters.
_ARGUMENTS_KEPT, _PROMPT_KEPT, _SHARED_KEPT = 200, 400, 50_000
_REQUEST_PARTS_KEPT = 100


@dataclass(frozen=True)
class BaselineEntry:
    result: Result
    source: str | None
    """The agent and the run that it came from, in words."""
    outline: Outline | None


class Entries:
    """A run's results with their outlines, whether it is a folder, an accepted baseline or a bare results.jsonl."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def of(self, result: Result) -> BaselineEntry:
        """Raises OdysseyError if the episode's files are damaged."""
        if self.run.folder is None:
            return self._accepted[result.key]
        episode = self.run.episode(result)
        return BaselineEntry(
            result, _source(self.run), outline(episode, secret=is_secret(result.seed)) if episode else None
        )

    def sources(self) -> list[str]:
        found = [_source(self.run)] if self.run.folder else [entry.source for entry in self._accepted.values()]
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def _accepted(self) -> dict[tuple[str, int], BaselineEntry]:
        results = {result.key: result for result in self.run.results}
        entries = {}
        texts: dict[str, OutlinedText] = {}
        for where, line in records(self.run.path):
            assert isinstance(line, dict), "the run has been read, so each line is a result"
            result, source = results[line["task"], int(line["trial"])], line.get("source")
            stored = _read_outline(line.get("outline"), where)
            if stored:
                texts |= {piece.digest: piece for piece in _opening_pieces(stored) if piece.text and piece.whole}
            entries[result.key] = BaselineEntry(result, source if isinstance(source, str) else None, stored)
        for key, entry in entries.items():  # a text that many episodes share stands only in the first
            if entry.outline:
                entries[key] = replace(
                    entry, outline=entry.outline.mapped(lambda piece: texts.get(piece.digest, piece))
                )
        return entries


def _source(run: Run) -> str | None:
    if not run.agent:
        return None
    code, label = Code.stored(run.head), run.options.get("label")
    parts = [run.agent]
    if label:
        parts.append(f"labelled {label}")
    if code and code.commit:
        parts.append(f"at commit {code.commit:.10}")
    return ", ".join([*parts, f"run {run.name}"])


def _read_outline(stored: object, where: str) -> Outline | None:
    import pydantic

    try:
        return None if stored is None else _adapter().validate_python(stored)
    except pydantic.ValidationError:
        raise OdysseyError(f"{where}: its outline is damaged. `odyssey accept --replace` writes it afresh") from None


@cache
def _adapter() -> "TypeAdapter[Outline]":
    import pydantic

    return pydantic.TypeAdapter(Outline)


def write_baseline(path: Path, entries: Iterable[BaselineEntry]) -> None:
    """A reader finds the old file or the new one, never half."""
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(b"".join(_lines(sorted(entries, key=lambda entry: entry.result.key))))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OdysseyError(f"cannot write {path}: {error.strerror}") from None


def _lines(entries: Sequence[BaselineEntry]) -> Iterator[bytes]:
    prompts = _Prompts(entries)
    for entry in entries:
        line = replace(shareable(entry.result), folder=None).to_json() | {"source": entry.source}
        if entry.outline:
            kept = entry.outline.without_text() if is_secret(entry.result.seed) else entry.outline
            line["outline"] = _stored(_abridged(kept, prompts))
        yield json_line(line)


def _opening_pieces(outlined: Outline) -> list[OutlinedText]:
    """What the agent, and its model, were given before the first step."""
    first_request = outlined.requests[0].changes if outlined.requests else {}
    return [*outlined.briefing.values(), *first_request.values()]


class _Prompts:
    """Keeps a text whole if several tasks share it, as they do a system prompt, but writes it only once."""

    def __init__(self, entries: Iterable[BaselineEntry]) -> None:
        self._tasks: dict[str, set[str]] = defaultdict(set)
        self._written: set[str] = set()
        for entry in entries:
            for piece in _opening_pieces(entry.outline) if entry.outline else ():
                self._tasks[piece.digest].add(entry.result.task)

    def abridge(self, pieces: dict[str, OutlinedText], length: int) -> dict[str, OutlinedText]:
        return {place: self._abridge(piece, length) for place, piece in pieces.items()}

    def _abridge(self, piece: OutlinedText, length: int) -> OutlinedText:
        if piece.digest in self._written:
            return piece.cut(0)
        if len(self._tasks[piece.digest]) > 1 and piece.whole and len(piece.text) <= _SHARED_KEPT:
            self._written.add(piece.digest)
            return piece
        return piece.cut(length)


def _abridged(outlined: Outline, prompts: _Prompts) -> Outline:
    briefing = prompts.abridge(outlined.briefing, 0)
    requests: list[Request] = []
    room = _REQUEST_PARTS_KEPT
    for after_step, changes in outlined.requests:
        room -= len(changes)
        if not requests:
            requests.append(Request(after_step, prompts.abridge(changes, _PROMPT_KEPT)))
        elif room >= 0:
            requests.append(Request(after_step, {place: piece.cut(0) for place, piece in changes.items()}))
    moves = [
        OutlinedStep(tool, arguments.cut(_ARGUMENTS_KEPT), result.cut(0)) for tool, arguments, result in outlined.moves
    ]
    has_all_requests = outlined.has_all_requests and len(requests) == len(outlined.requests)
    return Outline(briefing, moves, outlined.answer.cut(_ARGUMENTS_KEPT), requests, has_all_requests)


def _stored(outlined: Outline) -> object:
    """A piece that is no more than its digest is written without its other two fields."""

    def short(piece: OutlinedText) -> Sequence[object]:
        return piece if piece.text or piece.whole else piece[:1]

    def by_place(pieces: dict[str, OutlinedText]) -> dict[str, object]:
        return {place: short(piece) for place, piece in pieces.items()}

    return {
        "briefing": by_place(outlined.briefing),
        "moves": [(tool, short(arguments), short(result)) for tool, arguments, result in outlined.moves],
        "answer": short(outlined.answer),
        "requests": [(after_step, by_place(changes)) for after_step, changes in outlined.requests],
        "has_all_requests": outlined.has_all_requests,
    }
