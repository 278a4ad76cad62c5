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
    from pytest_odyssey.homer.asking import Model
    from pytest_odyssey.homer.generation import Generation

OPTIONS = ("agent_arg", "price", "max_cost", "resume")
_DEFAULT_COUNT = 5


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=("plus", "neo"), help="plus hides tasks in dialogues; neo also invents the tasks")
    add("--from", dest="source", required=True, metavar="PATH", help="YAML tasks, OfficeBench's, or (neo) any folder")
    add("--out", metavar="DIR", help="the new suite's folder (default: task_suites/generated_KIND)")
    add("--model", metavar="MODEL", help="openai:MODEL or anthropic:MODEL; --agent-arg gives its settings")
    add("--solver", metavar="MODEL", help="another model for the solver")
    add("--solver-price", metavar="IN,OUT", help="its prices per million input and output tokens")
    add("-k", dest="part", default="", metavar="TEXT", help="only the sources with this in their name")
    add("--count", type=_up_to_100, metavar="N", help=f"neo: tasks to try per folder (default: {_DEFAULT_COUNT})")
    add("--user", type=_person, metavar="NAME", help="neo: whose assistant the agent is")
    add("--now", type=_moment, metavar="TIME", help="neo: when the tasks are set (default: today at 09:00)")
    add("-n", "--jobs", type=_up_to_100, default=4, metavar="N", help="tasks in work at once (default: 4)")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.core.secrets import Secrets
    from pytest_odyssey.homer import sources
    from pytest_odyssey.homer.asking import SharedModelAccess
    from pytest_odyssey.homer.crew import Crew
    from pytest_odyssey.homer.generation import Generation
    from pytest_odyssey.homer.journal import open_journal, started
    from pytest_odyssey.homer.progress import Display
    from pytest_odyssey.homer.review import write_review
    from pytest_odyssey.homer.suite_folder import SuiteFolder, scratch

    source, out = _places(arguments)
    models, secrets = _models(arguments, options), Secrets("", options.agent_arguments)
    display, passed_over = Display(), dict[str, str]()

    def pass_over(path: Path, why: str) -> None:
        if str(path) not in passed_over:
            passed_over[str(path)] = why
            display.tell(f"Passed over {path}: {why}")

    if arguments.kind == "plus":
        found = sources.atomic_tasks(source, pass_over)
    else:
        today = datetime.combine(started(out), time(9))
        found = sources.worlds(source, arguments.user, arguments.now, today, pass_over)
    if not (found := [each for each in found if arguments.part in each.name]):
        raise OdysseyError(f"-k {arguments.part} selects nothing in {source}")
    with open_journal(out, arguments.kind, resume=options.resume) as journal, scratch() as bench:
        crew = Crew(arguments.jobs, display.tell)
        display.account = SharedModelAccess(*models, options.max_cost, secrets, journal, crew) if models else None
        generation = Generation(SuiteFolder(out), bench, journal, crew, display.account, display)
        try:
            with display.bar:
                if arguments.kind == "plus":
                    generation.plus(found)
                else:
                    generation.neo(found, arguments.count or _DEFAULT_COUNT)
        except OdysseyError as error:  # a server may quote the key that it refuses
            raise OdysseyError(secrets.hide(str(error))) from None
        finally:
            summary = secrets.hide(_summary(generation, passed_over))
            write_review(generation.out, journal.outcomes, summary)
    emit(arguments, summary, _lines(summary))
    return 3 if summary["unfinished"] else 0 if summary["written"] else 1


def _places(arguments: Namespace) -> tuple[Path, Path]:
    if not arguments.source.strip() or not (arguments.out is None or arguments.out.strip()):
        raise OdysseyError("--from and --out each want a path; is a variable unset?")
    source = Path(arguments.source).expanduser()
    out = Path(arguments.out or f"task_suites/generated_{arguments.kind}").expanduser()
    try:
        next(source.iterdir(), None) if source.is_dir() else source.stat()
    except OSError as error:
        raise OdysseyError(f"--from {source}: {error.strerror}") from None
    if out.resolve().is_relative_to(source.resolve()):
        raise OdysseyError(f"{out} is inside {source}, which is never changed: name another folder with --out")
    if arguments.kind == "plus" and (arguments.count or arguments.user or arguments.now):
        raise OdysseyError("--count, --user and --now are for neo: plus takes them from its tasks")
    return source, out


def _models(arguments: Namespace, options: Options) -> "tuple[Model, Model] | None":
    """The one that writes, and the one that solves."""
    from pytest_odyssey.agents.reference.settings import AgentSettings
    from pytest_odyssey.agents.wire.client import prepare
    from pytest_odyssey.agents.wire.settings import model_arguments
    from pytest_odyssey.homer.asking import Model

    def model(name: str, price: Price | None) -> Model:
        settings = AgentSettings.read(options.agent_arguments | model_arguments(name))
        prepare(settings)
        return Model(settings, price)

    if arguments.model is None:
        if arguments.kind == "neo" or arguments.solver is not None:
            raise OdysseyError(f"{'neo' if arguments.kind == 'neo' else '--solver'} needs --model, such as gpt-6.2-sol")
        return None
    writer = model(arguments.model, options.price)
    price = Options.read({"price": arguments.solver_price}, lambda _: "--solver-price").price
    if arguments.solver is None:
        if price:
            raise OdysseyError("--solver-price needs --solver")
        return writer, writer
    return writer, model(arguments.solver, price)


def _summary(generation: "Generation", passed_over: dict[str, str]) -> Json:
    from pytest_odyssey.homer.progress import bill
    from pytest_odyssey.homer.review import PAGE

    out, account = generation.out, generation.account
    outcomes = [outcome for _, outcome in sorted(generation.journal.outcomes.items())]
    unfinished = {name: why for name, why in generation.unfinished.items() if not generation.is_written(name)}
    rejected = [each for each in outcomes if each.stage and each.name not in unfinished]
    usage = account and plain(account.spent) | {"replies": account.replies}
    return {
        "suite": str(out.path),
        "review": str(out.path / PAGE),
        "written": [each.name for each in outcomes if not each.stage and out.file_of(each.name).exists()],
        "rejected": [{"task": each.name, "stage": each.stage, "reason": each.reason} for each in rejected],
        "unfinished": [{"task": name, "reason": why} for name, why in unfinished.items()],
        "stopped": generation.crew.why_stopped,
        "passed_over": [{"path": path, "reason": why} for path, why in passed_over.items()],
        "usage": usage | {"cost": None} if usage and account and not account.is_priced else usage,
        "bill": bill(account),
    }


def _lines(summary: Json) -> Iterator[str]:
    rows = [*summary["rejected"], *({"stage": "unfinished", **each} for each in summary["unfinished"])]
    width = max([8, *(len(row["task"]) for row in rows)]) + 2
    if rows:
        yield f"{'task':<{width}}{'stage':<12}reason"
    for row in rows:
        yield f"{row['task']:<{width}}{row['stage']:<12}{shorten('; '.join(row['reason'].splitlines()), 300)}"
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
