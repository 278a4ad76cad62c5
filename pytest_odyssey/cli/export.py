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
from pytest_odyssey.reporting import atif, junit, step_examples
from pytest_odyssey.reporting.chat_examples import chat_example
from pytest_odyssey.reporting.csv_table import csv_table
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs.episodes import StoredEpisode, json_line, reading
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.withholding import shareable

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()

_FORMAT_BY_SUFFIX = {".csv": "csv", ".xml": "junit"}
# Agents are scored on the tasks of these seeds, so a model should not be trained on them.
_EVALUATION_SEEDS = range(10)
# The replay command that a warning suggests names at most this many tasks with -k.
_MAX_NAMED_TASKS = 10
_RECORDED_ON_REQUEST = {"html": "HTML", "screenshot": "screenshots"}
"""The fields of a step's example that need --odyssey-observe, and what a warning calls them."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder; for csv and junit, its results.jsonl will do")
    formats = ("chat", "steps", "atif", "csv", "junit")
    parser.add_argument("--format", choices=formats, help="default: by the file's name, or else chat")
    output = "a new file (default: standard output); for steps and atif, a new folder"
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help=output)
    parser.add_argument("--include-failed", action="store_true", help="chat and steps: failed episodes too")
    parser.add_argument("--reveal-answers", action="store_true", help="under a secret seed: write the tasks' text too")


def run(arguments: Namespace, options: Options) -> int:
    stored = Run.read(arguments.run)
    format_name = _choose_format(arguments)
    if format_name == "steps":
        _export_steps(stored, arguments)
    elif format_name == "atif":
        _export_trajectories(stored, arguments)
    else:
        _export_one_file(stored, format_name, arguments)
    return 0


def _choose_format(arguments: Namespace) -> str:
    if arguments.format:
        return str(arguments.format)
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    return _FORMAT_BY_SUFFIX.get(suffix, "chat")


def _export_one_file(stored: Run, format_name: str, arguments: Namespace) -> None:
    """Write chat examples, CSV or JUnit XML, to a file or to standard output."""
    content: Iterable[bytes]
    if format_name == "chat":
        results = _training_results(stored, arguments)
        content = _chat_lines(stored, results)
    else:
        results = [shareable(result) for result in stored.results]
        text = csv_table(results) if format_name == "csv" else junit.document(results)
        content = [text.encode()]

    output = arguments.output
    if not output:
        sys.stdout.buffer.writelines(content)
        return
    _create_file(output.expanduser(), content)
    message = f"Wrote {counted(len(results), 'episode')} to {output}"
    emit(arguments, {"file": output, "format": format_name, "episodes": len(results)}, [message])


def _chat_lines(stored: Run, results: Sequence[Result]) -> Iterator[bytes]:
    for result, episode in _with_episodes(stored, results, "chat"):
        with reading(episode):
            line = json_line(chat_example(result, episode))
        yield line


def _create_file(path: Path, content: Iterable[bytes]) -> None:
    """Write a file that must not exist yet. If the writing fails, none is left."""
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


def _export_steps(stored: Run, arguments: Namespace) -> None:
    from pytest_odyssey.work.browser.trace import moves

    output = _output_folder(arguments, "steps")
    results = _training_results(stored, arguments)
    episodes = _with_episodes(stored, results, "steps")
    with new_folder(output.expanduser()):
        counts = step_examples.write(output.expanduser(), episodes, moves)
        if not counts.steps:
            raise OdysseyError(f"{stored.path} has no step in a browser; --format chat exports any task")

    exported = len(counts.results)
    message = f"Wrote {counted(counts.steps, 'step')} of {counted(exported, 'episode')} to {output}"
    emit(arguments, {"folder": output, "format": "steps", "episodes": exported, "steps": counts.steps}, [message])
    if exported < len(results):
        _warn(f"left out {counted(len(results) - exported, 'episode')} with no step in a browser")
    missing = [description for field, description in _RECORDED_ON_REQUEST.items() if field in counts.missing]
    if missing:
        command = _replay_command(stored, counts.results)
        _warn(
            f"the run recorded no {' and no '.join(missing)}. This makes its steps again and records both:\n  {command}"
        )


def _replay_command(stored: Run, results: Sequence[Result]) -> str:
    """Return a command that replays these episodes, with no model, and records their HTML and screenshots."""
    paths = set()
    task_names = set()
    for result in results:
        is_hand_written = "::" in result.task  # a plain pytest test goes by its node id
        paths.add("YOUR_TESTS" if is_hand_written else f"task_suites/{result.suite}")
        _, _, name_and_variant = result.task.partition("/")
        name, _, _ = name_and_variant.partition("@")
        task_names.add(name)

    words = ["pytest", *sorted(paths), "--agent", f"replay:{stored.path}", "--odyssey-observe", "html,screenshot"]
    # A replay skips the tasks that the run did not have, but only after booting them, so -k saves time.
    if len(task_names) <= _MAX_NAMED_TASKS and "YOUR_TESTS" not in paths:
        words += ["-k", " or ".join(sorted(task_names))]
    for option in ("seed", "trials", "max_steps", "curriculum"):
        value = stored.options.get(option)
        default = getattr(Options, option, None)
        if value is None or value == default:
            continue
        if option == "seed" and is_secret(value):
            value = "YOUR_SECRET_SEED"
        words += [f"--odyssey-{option.replace('_', '-')}", str(value)]
    return shlex.join(words)


def _export_trajectories(stored: Run, arguments: Namespace) -> None:
    """Write the run in ATIF, the Agent Trajectory Interchange Format.

    That is not for training, so every episode that was played is written, whatever its outcome.
    """
    output = _output_folder(arguments, "atif")
    results = [result for result in stored.results if result.outcome != "error" or stored.episode(result)]
    if not results:
        raise OdysseyError(f"{stored.path} has no episode that was played")
    episodes = _with_episodes(stored, results, "atif")
    withholds = is_secret(results[0].seed) and not arguments.reveal_answers
    with new_folder(output.expanduser()):
        for result, episode in episodes:
            atif.write(output.expanduser(), stored, result, episode, withholds=withholds)

    message = f"Wrote {counted(len(results), 'episode')} to {output}"
    emit(arguments, {"folder": output, "format": "atif", "episodes": len(results)}, [message])
    if withholds:
        _warn("the seed is secret, so all text is withheld. For your own eyes, add --reveal-answers")


def _output_folder(arguments: Namespace, format_name: str) -> Path:
    if not arguments.output:
        raise OdysseyError(f"the {format_name} format is a folder: name a new one with -o")
    return Path(arguments.output)


def _training_results(stored: Run, arguments: Namespace) -> list[Result]:
    """Return the episodes to train on. A secret seed needs --reveal-answers, and scored tasks draw a warning."""
    outcomes = ("passed", "failed") if arguments.include_failed else ("passed",)
    results = [result for result in stored.results if result.outcome in outcomes]
    if not results:
        hint = "" if arguments.include_failed else "; --include-failed exports those that failed"
        raise OdysseyError(f"{stored.path} has no episode that passed{hint}")
    if is_secret(results[0].seed) and not arguments.reveal_answers:
        raise OdysseyError(
            f"{stored.path} has a secret seed, and its examples would hold those tasks' answers. For training, "
            "run with a seed from 10 to 9999; to write these all the same, add --reveal-answers"
        )
    installed = {name: Suite.read(folder) for name, folder in catalog.installed_suites().items()}
    from_test_set = sum(_is_in_test_set(result, installed.get(result.suite)) for result in results)
    if from_test_set:
        _warn(
            f"this holds {counted(from_test_set, 'episode')} of tasks that agents are scored on: seeds 0 to 9 of an "
            "installed suite, or an original benchmark's. A model trained on them has seen the test. For training, "
            "run with --odyssey-seed 10 or more."
        )
    return results


def _is_in_test_set(result: Result, installed_suite: Suite | None) -> bool:
    if installed_suite is None:
        return False
    # A suite that reads an original benchmark's data has the same tasks under every seed.
    return installed_suite.reads_data or result.seed in _EVALUATION_SEEDS


def _with_episodes(stored: Run, results: Sequence[Result], format_name: str) -> list[tuple[Result, StoredEpisode]]:
    """Pair each result with its stored episode. Raises OdysseyError if any is missing."""
    pairs = []
    for result in results:
        if episode := stored.episode(result):
            pairs.append((result, episode))
    if len(pairs) < len(results):
        raise OdysseyError(
            f"{stored.path} lacks the traces of {counted(len(results) - len(pairs), 'episode')}: "
            f"the {format_name} format needs a whole run folder, with episodes/"
        )
    return pairs


def _warn(message: str) -> None:
    print(printable(f"odyssey export: warning: {message}"), file=sys.stderr)
