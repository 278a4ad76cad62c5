"""Write a run as examples for fine-tuning (chats, or the steps of browser tasks), as ATIF, as CSV or as JUnit XML."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit, new_folder
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.reporting import atif, exports, junit, step_examples
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs.episodes import StoredEpisode, json_line, reading
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.withholding import shareable

OPTIONS = ()

_BY_SUFFIX = {".csv": "csv", ".xml": "junit"}
_EVALUATION_SEEDS = range(10)
_MAX_NAMED_TASKS = 10
_RECORDED_ON_REQUEST = {"html": "HTML", "screenshot": "screenshots"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder; for csv and junit, its results.jsonl will do")
    formats = ("chat", "steps", "atif", "csv", "junit")
    parser.add_argument("--format", choices=formats, help="default: by the file's name, or else chat")
    output = "a new file (default: standard output); for steps and atif, a new folder"
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help=output)
    parser.add_argument("--include-failed", action="store_true", help="chat and steps: failed episodes too")
    parser.add_argument("--reveal-answers", action="store_true", help="under a secret seed: write the tasks' text too")


def run(arguments: Namespace, options: Options) -> int:
    stored, output = Run.read(arguments.run), arguments.output
    kind = arguments.format or _BY_SUFFIX.get(output.suffix.lower() if output else "", "chat")
    if kind == "steps":
        return _steps(stored, arguments)
    if kind == "atif":
        return _trajectories(stored, arguments)
    results: Sequence[Result] = list(map(shareable, stored.results))
    content: Iterable[bytes]
    if kind == "chat":
        results = _examples(stored, arguments)
        content = _chats(stored, results)
    else:
        content = [(exports.table if kind == "csv" else junit.document)(results).encode()]
    if output:
        _create(output.expanduser(), content)
        written = f"Wrote {counted(len(results), 'episode')} to {output}"
        emit(arguments, {"file": output, "format": kind, "episodes": len(results)}, [written])
    else:
        sys.stdout.buffer.writelines(content)
    return 0


def _steps(stored: Run, arguments: Namespace) -> int:
    if not (output := arguments.output):
        raise OdysseyError("the steps format is a folder: name a new one with -o")
    results = _examples(stored, arguments)
    written = _create_steps(output.expanduser(), stored, results)
    episodes = len(written.results)
    said = f"Wrote {counted(written.steps, 'step')} of {counted(episodes, 'episode')} to {output}"
    emit(arguments, {"folder": output, "format": "steps", "episodes": episodes, "steps": written.steps}, [said])
    if episodes < len(results):
        _warn(f"left out {counted(len(results) - episodes, 'episode')} with no step in a browser")
    if missing := [what for name, what in _RECORDED_ON_REQUEST.items() if name in written.missing]:
        lacks = f"the run recorded no {' and no '.join(missing)}"
        _warn(f"{lacks}. This makes its steps again and records both:\n  {_recording(stored, written.results)}")
    return 0


def _recording(stored: Run, results: Sequence[Result]) -> str:
    """A replay needs no model, and skips what the run did not select."""
    places = {"YOUR_TESTS" if "::" in result.task else f"task_suites/{result.suite}" for result in results}
    words = ["pytest", *sorted(places), "--agent", f"replay:{stored.path}", "--odyssey-observe", "html,screenshot"]
    names = sorted({result.task.partition("/")[2].partition("@")[0] for result in results})
    if len(names) <= _MAX_NAMED_TASKS and "YOUR_TESTS" not in places:  # a task boots before the replay can skip it
        words += ["-k", " or ".join(names)]
    for name in ("seed", "trials", "max_steps", "curriculum"):
        if (value := stored.options.get(name)) not in (None, getattr(Options, name, None)):
            value = "YOUR_SECRET_SEED" if name == "seed" and is_secret(value) else value
            words += [f"--odyssey-{name.replace('_', '-')}", str(value)]
    return shlex.join(words)


def _trajectories(stored: Run, arguments: Namespace) -> int:
    """They are a record and not a lesson, so every episode that was played is among them."""
    if not (output := arguments.output):
        raise OdysseyError("the atif format is a folder: name a new one with -o")
    results = [result for result in stored.results if result.outcome != "error" or stored.episode(result)]
    if not results:
        raise OdysseyError(f"{stored.path} has no episode that was played")
    episodes = _episodes(stored, results, "atif")
    withholds = is_secret(results[0].seed) and not arguments.reveal_answers
    with new_folder(output.expanduser()):
        for result, episode in zip(results, episodes, strict=True):
            atif.write(output.expanduser(), stored, result, episode, withholds=withholds)
    said = f"Wrote {counted(len(results), 'episode')} to {output}"
    emit(arguments, {"folder": output, "format": "atif", "episodes": len(results)}, [said])
    if withholds:
        _warn("the seed is secret, so all text is withheld. For your own eyes, add --reveal-answers")
    return 0


def _warn(message: str) -> None:
    print(printable(f"odyssey export: warning: {message}"), file=sys.stderr)


def _examples(stored: Run, arguments: Namespace) -> list[Result]:
    """The episodes to train on."""
    outcomes = ("passed", "failed") if arguments.include_failed else ("passed",)
    wanted = [result for result in stored.results if result.outcome in outcomes]
    if not wanted:
        hint = "" if arguments.include_failed else "; --include-failed exports those that failed"
        raise OdysseyError(f"{stored.path} has no episode that passed{hint}")
    if is_secret(wanted[0].seed) and not arguments.reveal_answers:
        raise OdysseyError(
            f"{stored.path} has a secret seed, and its examples would hold those tasks' answers. For training, "
            "run with a seed from 10 to 9999; to write these all the same, add --reveal-answers"
        )
    ours = {name: Suite.read(folder) for name, folder in catalog.installed_suites().items()}
    if published := [result for result in wanted if _is_published(result, ours.get(result.suite))]:
        _warn(
            f"this holds {counted(len(published), 'episode')} of tasks that agents are scored on: seeds 0 to 9 of an "
            "installed suite, or an original benchmark's. A model trained on them has seen the test. For training, "
            "run with --odyssey-seed 10 or more."
        )
    return wanted


def _is_published(result: Result, suite: Suite | None) -> bool:
    """An original benchmark's tasks are the same under every seed."""
    return suite is not None and (suite.reads_data or result.seed in _EVALUATION_SEEDS)


def _episodes(stored: Run, results: Sequence[Result], kind: str) -> list[StoredEpisode]:
    episodes = [episode for result in results if (episode := stored.episode(result))]
    if missing := len(results) - len(episodes):
        lacks = f"{stored.path} lacks the traces of {counted(missing, 'episode')}"
        raise OdysseyError(f"{lacks}: the {kind} format needs a whole run folder, with episodes/")
    return episodes


def _chats(stored: Run, results: Sequence[Result]) -> Iterator[bytes]:
    for result, episode in zip(results, _episodes(stored, results, "chat"), strict=True):
        with reading(episode):
            line = json_line(exports.chat(result, episode))
        yield line


def _create(path: Path, content: Iterable[bytes]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            try:
                file.writelines(content)
            except BaseException:
                path.unlink()
                raise
    except OSError as error:
        raise OdysseyError(f"cannot write {path}: {error.strerror}") from None


def _create_steps(folder: Path, stored: Run, results: Sequence[Result]) -> step_examples.ExportCounts:
    from pytest_odyssey.work.browser.notation import moves

    episodes = zip(results, _episodes(stored, results, "steps"), strict=True)
    with new_folder(folder):
        written = step_examples.write(folder, episodes, moves)
        if not written.steps:
            raise OdysseyError(f"{stored.path} has no step in a browser; --format chat exports any task")
    return written
