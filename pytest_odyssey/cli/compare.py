"""Set a stored run against a baseline, task by task, as --odyssey-baseline does.

The exit status is 0 if the gate holds, 1 if it fails and 3 if it is undecided.
"""

from argparse import ArgumentParser, Namespace

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.reporting import markdown
from pytest_odyssey.reporting.comparison import check_conditions, conditions_of
from pytest_odyssey.reporting.gates import EXIT_STATUS, judge
from pytest_odyssey.reporting.terminal import verdict_lines
from pytest_odyssey.runs.run import Run

OPTIONS = ("fail_under",)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BASELINE", help="a run folder, or its results.jsonl")
    parser.add_argument("after", metavar="RUN", help="the same, for the run to judge")
    parser.add_argument("--markdown", action="store_true", help="print a summary for a pull request")


def run(arguments: Namespace, options: Options) -> int:
    baseline, judged = Run.read(arguments.before), Run.read(arguments.after)
    check_conditions(baseline, conditions_of(judged.results))
    verdict = judge(judged.results, options.fail_under, baseline)
    if arguments.markdown:
        lines = markdown.summary(judged.head, judged.results, verdict).splitlines()
    else:
        lines = verdict_lines(verdict, most_changes=None)
    emit(arguments, verdict.to_json(), lines)
    return EXIT_STATUS[verdict.status]
