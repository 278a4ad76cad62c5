"""This module audits one task. It plays the task's oracles and cheats, and tries its checks on mutations.

An oracle is a scripted solution, which must pass. A cheat is a scripted wrong attempt, which must fail. Together they
are the task's privileged agents. A mutation is the oracle's end state with one thing altered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.agents.noop import noop
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.errors import NotApplicable
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed, keyed, shown
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import open_episode
from pytest_odyssey.runner.verdict import evaluate, passes

Verdict = Literal["passed", "failed", "not applicable"]
MUTATIONS = "mutations"
"""The name under which the mutations appear among the agents' verdicts."""


@dataclass
class AuditFinding:
    """A finding is the result of auditing one task. The task is sound if it has no flaws."""

    task: str
    seed: Seed
    digest: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """Each agent's verdict. The mutations count as one more cheat, which passes if any of them is misjudged."""
    mutations: int = 0
    """How many mutations were tried."""
    flaws: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    """The agents to which the audit was limited, if it was."""
    warnings: list[str] = field(default_factory=list)
    """Mutations that a check let through, but that may be harmless in this task. They are not flaws."""
    kinds: dict[str, int] = field(default_factory=dict)
    """How many mutations of each kind were tried."""


def must_pass(agent: str) -> bool:
    """Whether the agent is an oracle, such as "oracle" or "oracle:alternative". Any other must fail."""
    return agent.partition(":")[0] == "oracle"


def audit_task(task: Task, spec: Spec, options: Options, only: Sequence[str] = ()) -> AuditFinding:
    """Play each of the task's privileged agents, or those in `only`. Mutations are tried if `oracle` is among them."""
    finding = AuditFinding(task.id, shown(task.seed), keyed(spec.digest, task.seed), only=sorted(only))
    finding.flaws += _facts_given_away(spec)

    spec = replace(spec, privileged={"noop": noop, **spec.privileged})
    for name in spec.privileged:
        if only and name not in only:
            continue
        with open_episode(task, options, spec=spec) as attempt:
            attempt.server.records_views = name == "oracle"  # picturing one agent's steps shows that the views work
            try:
                attempt.play(Privileged(name))
            except NotApplicable:
                finding.verdicts[name] = "not applicable"
                continue
            _record_verdict(name, attempt, finding)
            if name == "oracle" and finding.verdicts[name] == "passed":
                _try_mutations(_without_checks_on_calls(spec), attempt.environment, finding)

    if spec.redraw:  # the task's random parts differ from trial to trial, so a second trial is audited too
        second_trial = replace(spec.for_trial(2), redraw=None)
        second_finding = audit_task(task, second_trial, options, only)
        finding.flaws += [f"in trial 2, {flaw}" for flaw in second_finding.flaws]
    return finding


def _record_verdict(name: str, attempt: Attempt, finding: AuditFinding) -> None:
    """Add the agent's verdict to the finding, with a flaw if an oracle failed, a cheat passed, or anything broke."""
    checks = attempt.checks()
    passed = passes(checks, attempt.spec.pass_mark)
    finding.verdicts[name] = "passed" if passed else "failed"
    finding.flaws += [f"with {name}, {fault}" for fault in attempt.server.faults.noted]
    if attempt.ending.reason != "checks":  # it did not end normally, so even a cheat's failure shows nothing
        finding.flaws.append(f"{name} broke: {attempt.ending.detail}")
    elif must_pass(name) and not passed:
        failed = [f"{check.name}: {check.detail}" for check in checks if not check.passed]
        refused = [str(step) for step in attempt.server.steps if not step.observation.ok]
        first_refusal = refused[:1]
        finding.flaws.append("\n".join([f"{name} fails", *failed, *first_refusal]))
    elif passed and not must_pass(name):
        finding.flaws.append(f"{name} passes")


def _try_mutations(spec: Spec, solved: Environment, finding: AuditFinding) -> None:
    """Try every check's mutations. Of those that a check misjudges, the first of each kind is reported."""
    flaws: dict[tuple[str, Alteration], str] = {}
    for check in spec.checks:
        if not isinstance(check, Check):
            continue
        for wanted in check.unstated(solved):
            finding.flaws.append(f'the check "{check.name}" wants {wanted}, which the task never asks for')
        for mutation in check.mutations(solved):
            kind = mutation.alteration
            finding.mutations += 1
            finding.kinds[kind.title] = finding.kinds.get(kind.title, 0) + 1
            if not _is_misjudged(mutation, check, spec):
                continue
            verb = "refuses" if kind.must_pass else "lets through"
            flaw = f'the check "{check.name}" {verb} {kind.title} ({mutation.description})\nTo mend it, {kind.advice}.'
            if mutation.is_certain:
                flaws.setdefault((check.name, kind), flaw)
            else:
                finding.warnings.append(flaw)
    if finding.mutations:
        finding.verdicts[MUTATIONS] = "passed" if flaws else "failed"  # as for a cheat, "failed" is the good verdict
    finding.flaws += flaws.values()


def _is_misjudged(mutation: Mutation[object], check: Check[object], spec: Spec) -> bool:
    """Whether right work fails its own check, or wrong work passes both that check and the task as a whole."""
    passes_own_check = check.evaluate(mutation.state).passed
    if mutation.alteration.must_pass:
        return not passes_own_check
    return passes_own_check and passes(evaluate(spec, mutation.state), spec.pass_mark)


def _without_checks_on_calls(spec: Spec) -> Spec:
    """Drop the checks that read the agent's calls, since a mutation is an end state with no calls behind it."""
    checks = [check for check in spec.checks if not getattr(check, "reads_calls", False)]
    return replace(spec, checks=tuple(checks))


def _facts_given_away(spec: Spec) -> Iterator[str]:
    """Yield a flaw for each value that the request mentions, though it is meant to be found in the history."""
    _preamble, _, request = spec.instruction.rpartition("\n\n")
    for fact in spec.facts:
        for value in fact.values:
            if mentions(request, value):
                yield f'the request gives away "{value}", a hidden fact'
