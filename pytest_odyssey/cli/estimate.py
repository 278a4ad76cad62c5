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
from pytest_odyssey.estimating.estimate import Estimate, Range
from pytest_odyssey.reporting import phrases

if TYPE_CHECKING:
    from pytest_odyssey.estimating.suites import SuiteEstimate

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()
# Arguments that this command does not know are pytest's. They arrive in `arguments.passed_on`.
PASSES_ON_ARGUMENTS = True


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--from RUN] [--json] PYTEST_ARGUMENTS"
    parser.add_argument("--from", dest="earlier", metavar="RUN", help="go by this run (default: this agent's latest)")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.estimating.suites import estimate_suites
    from pytest_odyssey.plugin.preview import preview_run
    from pytest_odyssey.runs.run import Run

    earlier = None if arguments.earlier is None else Run.read(arguments.earlier)
    planned = preview_run(arguments.passed_on)
    if not planned.episodes:
        raise OdysseyError("these arguments select no episode that is still to be run")
    suites = list(estimate_suites(planned.episodes, planned.options, earlier))
    total = Estimate()
    for suite in suites:
        if suite.estimate:
            total += suite.estimate

    workers = min(planned.workers, len(planned.episodes))
    notes = list(_notes(total, len(planned.episodes), planned.options))
    total_json = None
    if total.episodes:
        total_json = plain(total) | {"workers": workers, "wall_seconds": _wall_seconds(total, workers)}
    emit(arguments, {"total": total_json, "suites": suites, "notes": notes}, [*_table(suites, total, workers), *notes])
    return 0 if total.episodes else 1


def _notes(total: Estimate, planned_episodes: int, options: Options) -> Iterator[str]:
    """Yield a sentence for each thing that the total does not cover."""
    from pytest_odyssey.estimating.from_oracle import memory_is_paid_for

    if left_out := planned_episodes - total.episodes:
        yield f"The total leaves out {phrases.counted(left_out, 'episode')}."
    if total.cost is None:
        yield "The model's price is not known: add --odyssey-price IN,OUT[,CACHED[,CACHE_WRITE]]."
    if memory_is_paid_for(options):
        yield "What the memory itself spends is left out."


def _wall_seconds(estimate: Estimate, workers: int) -> Range:
    return estimate.seconds.times(1 / workers)


def _table(suites: "Sequence[SuiteEstimate]", total: Estimate, workers: int) -> Iterator[str]:
    rows = [["suite", "episodes", "tokens in", "tokens out", "cost", f"time, {workers} at once", "from"]]
    for suite in suites:
        rows.append([suite.suite, f"{suite.episodes:,}", *_estimate_cells(suite.estimate, workers), suite.basis])
    if len(suites) > 1:
        rows.append(["total", f"{total.episodes:,}", *_estimate_cells(total, workers), ""])

    columns = zip(*rows, strict=True)
    widths = [len(max(column, key=len)) for column in columns]
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        yield "  ".join(cells).rstrip()


def _estimate_cells(estimate: Estimate | None, workers: int) -> list[str]:
    """Return the cells for tokens in, tokens out, cost and time."""
    if estimate is None or not estimate.episodes:
        return ["unknown", "unknown", "unknown", "unknown"]
    return [
        _format_range(estimate.input_tokens, _format_tokens),
        _format_range(estimate.output_tokens, _format_tokens),
        _format_range(estimate.cost, phrases.amount) if estimate.cost else "unknown",
        _format_range(_wall_seconds(estimate, workers), phrases.duration),
    ]


def _format_range(bounds: Range, format_number: Callable[[float], str]) -> str:
    return f"{format_number(bounds.low)} to {format_number(bounds.high)}"


def _format_tokens(count: float) -> str:
    """Write a count to two significant figures, which is more than an estimate knows."""
    rounded = float(f"{count:.2g}")
    return f"{rounded:,.0f}"
