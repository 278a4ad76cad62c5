"""How many of a task's needed facts each memory store puts in the context, and in how many tokens. No agent is run.

python benchmarks/recall.py neo plus
python benchmarks/recall.py neo plus --sample 10 --history-tokens 100000
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from statistics import fmean

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.memory.hooks import STORES
from pytest_odyssey.memory.measuring import measured
from pytest_odyssey.memory.pieces import fitted, query_of, turns
from pytest_odyssey.memory.search import matching_turns

ROWS = (*STORES, "bm25")
TOP_K = (5, 10, 25, 50)
PASSED_ON = ("history_tokens", "embedder", "summarizer", "data")


def sampled(suite, options):
    """Evenly spaced in the suite's own order, in which a family's tasks stand together."""
    tasks = catalog.tasks(catalog.find_suite(suite), options)
    size = min(options.sample or len(tasks), len(tasks))
    return [tasks[index * len(tasks) // size].build() for index in range(size)], len(tasks)


def bm25(spec, top_k):
    """The turns that `history_search` would give first for the request."""
    best = matching_turns(turns(spec.history), query_of(spec.instruction))[:top_k]
    return Recollection(spec.instruction, metrics=measured(spec, transcript(fitted(best, None))))


def cell(specs, options):
    memory = partial(bm25, top_k=options.top_k) if options.memory == "bm25" else catalog.find_memory(options)
    shown = [memory(spec) for spec in specs]
    if failure := next((each.failure for each in shown if each.failure), None):
        raise OdysseyError(failure.detail)
    recalls = [each.metrics["fact_recall"] for each in shown if "fact_recall" in each.metrics]
    if not recalls:
        raise OdysseyError("these tasks do not say which facts their histories hold")
    share = sum(each["part"] for each in recalls) / sum(each["whole"] for each in recalls)
    complete = fmean(each["part"] == each["whole"] for each in recalls)
    tokens = fmean(each.metrics.get("context_tokens", 0) for each in shown)
    return f"{share:.0%} / {complete:.0%} ({tokens:,.0f})"


def table(suite, stores, options):
    specs, total = sampled(suite, options)
    facts = sum(not fact.superseded for spec in specs for fact in spec.facts)
    yield f"`{suite}`, {len(specs)} of {total} tasks, {facts} needed facts. Whole history: {cell(specs, options)}.\n"
    yield "| Store | " + " | ".join(f"top-{k}" for k in TOP_K) + " |"
    yield "|---" * (1 + len(TOP_K)) + "|"
    for store in stores:
        cells = (cell(specs, replace(options, memory=store, top_k=k)) for k in TOP_K)
        yield f"| `{store}` | {' | '.join(cells)} |"
    yield ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", metavar="SUITE")
    parser.add_argument("--sample", metavar="N", help="tasks from each suite (default: all)")
    parser.add_argument("--store", action="append", choices=ROWS, help="only these rows (default: all)")
    for name in PASSED_ON:
        parser.add_argument(flag(name), help=f"as --odyssey-{flag(name)[2:]}")
    arguments = parser.parse_args()
    try:
        options = Options.read(vars(arguments), flag)
        print("Each cell: facts held / tasks with every fact held (mean tokens of context).\n")
        for suite in arguments.suites:
            for line in table(suite, arguments.store or ROWS, options):
                print(line, flush=True)
    except OdysseyError as mistake:
        sys.exit(str(mistake))


def flag(name):
    return f"--{name.replace('_', '-')}"


if __name__ == "__main__":
    main()
