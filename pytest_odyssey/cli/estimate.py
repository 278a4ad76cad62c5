"""Say what a run will take in tokens, cost and time, before paying for it. No model is called.

Give it the arguments that you would give pytest: odyssey estimate task_suites/neo --agent openai:gpt-6.2-sol -n 8
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.estimating.spread import Estimate, Range
from pytest_odyssey.reporting import phrases

if TYPE_CHECKING:
    from pytest_odyssey.estimating.run import SuiteEstimate

OPTIONS = ()
PASSES_ON_ARGUMENTS = True


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--from RUN] [--json] PYTEST_ARGUMENTS"
    parser.add_argument("--from", dest="earlier", metavar="RUN", help="go by this run (default: this agent's latest)")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.estimating.from_oracle import memory_is_paid_for
    from pytest_odyssey.estimating.run import estimate_suites
    from pytest_odyssey.plugin.preview import preview_run
    from pytest_odyssey.runs.run import Run

    earlier = None if arguments.earlier is None else Run.read(arguments.earlier)
    planned = preview_run(arguments.passed_on)
    if not planned.episodes:
        raise OdysseyError("these arguments select no episode that is still to be run")
    suites = list(estimate_suites(planned.episodes, planned.options, earlier))
    total = sum((suite.estimate for suite in suites if suite.estimate), Estimate())
    workers = min(planned.workers, len(planned.episodes))
    notes = []
    if left_out := len(planned.episodes) - total.episodes:
        notes.append(f"The total leaves out {phrases.counted(left_out, 'episode')}.")
    if total.cost is None:
        notes.append("The model's price is not known: add --odyssey-price IN,OUT[,CACHED[,CACHE_WRITE]].")
    if memory_is_paid_for(planned.options):
        notes.append("What the memory itself spends is left out.")
    wall_seconds = total.seconds.times(1 / workers)
    figures = plain(total) | {"workers": workers, "wall_seconds": wall_seconds} if total.episodes else None
    lines = [*_table(suites, total, workers), *notes]
    emit(arguments, {"total": figures, "suites": suites, "notes": notes}, lines)
    return 0 if total.episodes else 1


def _table(suites: "Sequence[SuiteEstimate]", total: Estimate, workers: int) -> Iterator[str]:
    rows = [["suite", "episodes", "tokens in", "tokens out", "cost", f"time, {workers} at once", "from"]]
    rows += [[suite.suite, f"{suite.episodes:,}", *_cells(suite.estimate, workers), suite.basis] for suite in suites]
    if len(suites) > 1:
        rows.append(["total", f"{total.episodes:,}", *_cells(total if total.episodes else None, workers), ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _cells(estimate: Estimate | None, workers: int) -> list[str]:
    if estimate is None:
        return ["unknown"] * 4
    return [
        _span(estimate.input_tokens, _tokens),
        _span(estimate.output_tokens, _tokens),
        _span(estimate.cost, phrases.amount) if estimate.cost else "unknown",
        _span(estimate.seconds.times(1 / workers), phrases.duration),
    ]


def _span(figures: Range, written: Callable[[float], str]) -> str:
    return f"{written(figures.low)} to {written(figures.high)}"


def _tokens(count: float) -> str:
    """To two figures, which is more than an estimate knows."""
    return f"{float(f'{count:.2g}'):,.0f}"
