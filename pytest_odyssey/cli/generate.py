"""Have a model write a suite of memory tasks: from tasks that you have (plus), or from a folder of your files (neo).

Only tasks that pass quality control are written. The exit status is 1 if none does, and 3 if some are unfinished.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.result import Price

if TYPE_CHECKING:
    from pytest_odyssey.homer.generation import Generation
    from pytest_odyssey.homer.model_access import PricedModel, SharedModelAccess
    from pytest_odyssey.homer.sources import SourceFile
    from pytest_odyssey.homer.workspace_reader import PassOver

# The fields of `Options` that this command takes as flags.
OPTIONS = ("agent_arg", "price", "max_cost", "resume")

_DEFAULT_COUNT = 5
_EXIT_UNFINISHED = 3
_NARROWEST_TASK_COLUMN = 8
_MAX_REASON_CHARACTERS = 300


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "kind", choices=("plus", "neo"), help="plus hides tasks in dialogues; neo also invents the tasks"
    )
    parser.add_argument(
        "--from", dest="source", required=True, metavar="PATH", help="YAML tasks, OfficeBench's, or (neo) any folder"
    )
    parser.add_argument("--out", metavar="DIR", help="the new suite's folder (default: task_suites/generated_KIND)")
    parser.add_argument(
        "--model", metavar="MODEL", help="openai:MODEL or anthropic:MODEL; --agent-arg gives its settings"
    )
    parser.add_argument("--solver", metavar="MODEL", help="another model for the solver")
    parser.add_argument("--solver-price", metavar="IN,OUT", help="its prices per million input and output tokens")
    parser.add_argument("-k", dest="part", default="", metavar="TEXT", help="only the sources with this in their name")
    parser.add_argument(
        "--count", type=_up_to_100, metavar="N", help=f"neo: tasks to try per folder (default: {_DEFAULT_COUNT})"
    )
    parser.add_argument("--user", type=_person, metavar="NAME", help="neo: whose assistant the agent is")
    parser.add_argument(
        "--now", type=_moment, metavar="TIME", help="neo: when the tasks are set (default: today at 09:00)"
    )
    parser.add_argument(
        "-n", "--jobs", type=_up_to_100, default=4, metavar="N", help="tasks in work at once (default: 4)"
    )


def run(arguments: Namespace, options: Options) -> int:
    source, out = _read_paths(arguments)
    if arguments.kind == "plus" and (arguments.count or arguments.user or arguments.now):
        raise OdysseyError("--count, --user and --now are for neo: plus takes them from its tasks")
    summary = _generate(source, out, arguments, options)
    emit(arguments, summary, _summary_lines(summary))
    if summary["unfinished"]:
        return _EXIT_UNFINISHED
    return 0 if summary["written"] else 1


def _generate(source: Path, out: Path, arguments: Namespace, options: Options) -> Json:
    """Write the suite and its review page, and return a summary of what became of each task."""
    from pytest_odyssey.core.secrets import Secrets
    from pytest_odyssey.homer.generation import Generation
    from pytest_odyssey.homer.job_pool import JobPool
    from pytest_odyssey.homer.journal import open_journal
    from pytest_odyssey.homer.model_access import SharedModelAccess
    from pytest_odyssey.homer.progress import ProgressDisplay
    from pytest_odyssey.homer.review_page import write_review
    from pytest_odyssey.homer.suite_folder import SuiteFolder, scratch

    models = _writer_and_solver(arguments, options)
    secrets = Secrets("", options.agent_arguments)
    display = ProgressDisplay()
    passed_over: dict[str, str] = {}

    def pass_over(path: Path, reason: str) -> None:
        if str(path) not in passed_over:
            passed_over[str(path)] = reason
            display.tell(f"Passed over {path}: {reason}")

    sources = _find_sources(source, out, arguments, pass_over)
    with open_journal(out, arguments.kind, resume=options.resume) as journal, scratch() as scratch_folder:
        pool = JobPool(arguments.jobs, display.tell)
        model_access = None
        if models:
            writer, solver = models
            model_access = SharedModelAccess(writer, solver, options.max_cost, secrets, journal, pool)
        display.model_access = model_access
        generation = Generation(SuiteFolder(out), scratch_folder, journal, pool, model_access, display)
        try:
            with display.bar:
                if arguments.kind == "plus":
                    generation.plus(sources)
                else:
                    generation.neo(sources, arguments.count or _DEFAULT_COUNT)
        except OdysseyError as error:  # a server may quote the key that it refuses
            raise OdysseyError(secrets.hide(str(error))) from None
        finally:
            # The review is written however the work ended, since what was done has been paid for.
            summary: Json = secrets.hide(_summarise(generation, passed_over))
            write_review(generation.out, journal.outcomes, summary)
    return summary


def _read_paths(arguments: Namespace) -> tuple[Path, Path]:
    """Return the paths of --from and --out, once they are checked."""
    if any(path is not None and not path.strip() for path in (arguments.source, arguments.out)):
        raise OdysseyError("--from and --out each want a path; is a variable unset?")
    source = Path(arguments.source).expanduser()
    out = Path(arguments.out or f"task_suites/generated_{arguments.kind}").expanduser()
    try:
        # Each of these raises if the source is missing or cannot be read.
        source.stat()
        if source.is_dir():
            list(source.iterdir())
    except OSError as error:
        raise OdysseyError(f"--from {source}: {error.strerror}") from None
    if out.resolve().is_relative_to(source.resolve()):
        raise OdysseyError(f"{out} is inside {source}, which is never changed: name another folder with --out")
    return source, out


def _find_sources(source: Path, out: Path, arguments: Namespace, pass_over: "PassOver") -> "list[SourceFile]":
    from pytest_odyssey.homer import sources
    from pytest_odyssey.homer.journal import started

    if arguments.kind == "plus":
        candidates = sources.task_sources(source, pass_over)
    else:
        # A resumed generation keeps the day on which it began.
        default_now = datetime.combine(started(out), time(hour=9))
        candidates = sources.folder_sources(source, arguments.user, arguments.now, default_now, pass_over)
    selected = [candidate for candidate in candidates if arguments.part in candidate.name]
    if not selected:
        raise OdysseyError(f"-k {arguments.part} selects nothing in {source}")
    return selected


def _writer_and_solver(arguments: Namespace, options: Options) -> "tuple[PricedModel, PricedModel] | None":
    """Return the model that writes the tasks and the one that tries them. None if `plus` is to do without."""
    if arguments.model is None:
        if arguments.kind == "neo":
            raise OdysseyError("neo needs --model, such as gpt-6.2-sol")
        if arguments.solver is not None:
            raise OdysseyError("--solver needs --model, such as gpt-6.2-sol")
        return None
    writer = _prepare_model(arguments.model, options.price, options)
    solver_price = Options.read({"price": arguments.solver_price}, lambda _: "--solver-price").price
    if arguments.solver is not None:
        return writer, _prepare_model(arguments.solver, solver_price, options)
    if solver_price:
        raise OdysseyError("--solver-price needs --solver")
    return writer, writer


def _prepare_model(name: str, price: Price | None, options: Options) -> "PricedModel":
    from pytest_odyssey.agents.reference.settings import AgentSettings
    from pytest_odyssey.agents.wire.client import prepare
    from pytest_odyssey.agents.wire.settings import model_arguments
    from pytest_odyssey.homer.model_access import PricedModel

    settings = AgentSettings.read(options.agent_arguments | model_arguments(name))
    prepare(settings)
    return PricedModel(settings, price)


def _summarise(generation: "Generation", passed_over: dict[str, str]) -> Json:
    from pytest_odyssey.homer.progress import bill
    from pytest_odyssey.homer.review_page import PAGE

    unfinished = {name: reason for name, reason in generation.unfinished.items() if not generation.is_written(name)}
    written = []
    rejected = []
    for _, outcome in sorted(generation.journal.outcomes.items()):
        # `stage` names the step of quality control that rejected the task. An accepted task has none.
        if outcome.stage and outcome.name not in unfinished:
            rejected.append({"task": outcome.name, "stage": outcome.stage, "reason": outcome.reason})
        elif not outcome.stage and generation.out.file_of(outcome.name).exists():
            written.append(outcome.name)
    return {
        "suite": str(generation.out.path),
        "review": str(generation.out.path / PAGE),
        "written": written,
        "rejected": rejected,
        "unfinished": [{"task": name, "reason": reason} for name, reason in unfinished.items()],
        "stopped": generation.pool.why_stopped,
        "passed_over": [{"path": path, "reason": reason} for path, reason in passed_over.items()],
        "usage": _usage(generation.model_access),
        "bill": bill(generation.model_access),
    }


def _usage(model_access: "SharedModelAccess | None") -> Json | None:
    if model_access is None:
        return None
    usage: Json = plain(model_access.spent)
    usage["replies"] = model_access.reply_count
    if not model_access.cost_is_known:
        usage["cost"] = None
    return usage


def _summary_lines(summary: Json) -> Iterator[str]:
    rows = summary["rejected"] + [{"stage": "unfinished", **row} for row in summary["unfinished"]]
    if rows:
        longest_name = max(len(row["task"]) for row in rows)
        width = max(_NARROWEST_TASK_COLUMN, longest_name)
        yield f"{'task':<{width}}  {'stage':<12}reason"
        for row in rows:
            reason = shorten("; ".join(row["reason"].splitlines()), _MAX_REASON_CHARACTERS)
            yield f"{row['task']:<{width}}  {row['stage']:<12}{reason}"

    counts = ", ".join(f"{len(summary[name])} {name}" for name in ("written", "rejected", "unfinished"))
    yield f"{counts}; {summary['bill']}"
    if summary["unfinished"]:
        yield f"Cut short: {summary['stopped'] or 'the server failed'}. Run it again with --resume."
    yield f"Review: {summary['review']}"
    if summary["written"]:
        yield f"Then: pytest {summary['suite']} --agent oracle"


def _up_to_100(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 100):
        raise ArgumentTypeError("wanted a whole number from 1 to 100")
    return int(text)


def _person(text: str) -> str:
    """Read --user as a name that the office accepts for a person."""
    from pytest_odyssey.office.name_resolution import resolve

    try:
        return resolve(" ".join(text.split()), ())
    except ActionError as refusal:
        raise ArgumentTypeError(str(refusal)) from None


def _moment(text: str) -> datetime:
    from pytest_odyssey.taskfiles.fields import moment

    try:
        return moment(text).replace(second=0)
    except ValueError as mistake:
        raise ArgumentTypeError(str(mistake)) from None
