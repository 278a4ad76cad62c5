"""The audit of one task."""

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


@dataclass
class AuditFinding:
    task: str
    seed: Seed
    digest: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By agent. The mutations count as one, which passes if any of them does."""
    mutations: int = 0
    flaws: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    """The agents to which it was limited, if it was."""
    warnings: list[str] = field(default_factory=list)
    """What a check lets through that is wrong in some tasks and right in others."""
    kinds: dict[str, int] = field(default_factory=dict)
    """How many mutations of each kind were tried."""


def must_pass(agent: str) -> bool:
    return agent.partition(":")[0] == "oracle"


def audit_task(task: Task, spec: Spec, options: Options, only: Sequence[str] = ()) -> AuditFinding:
    """The mutations come with `oracle`."""
    finding = AuditFinding(
        task.id, shown(task.seed), keyed(spec.digest, task.seed), flaws=list(_leaks(spec)), only=sorted(only)
    )
    spec = replace(spec, privileged={"noop": noop, **spec.privileged})
    for name in (name for name in spec.privileged if name in only or not only):
        with open_episode(task, options, spec=spec) as attempt:
            attempt.server.draws = name == "oracle"  # once is enough to show that drawing does not break
            try:
                attempt.play(Privileged(name))
            except NotApplicable:
                finding.verdicts[name] = "not applicable"
                continue
            _judge(name, attempt, finding)
            if name == "oracle" and finding.verdicts[name] == "passed":
                _mutate(_on_state(spec), attempt.environment, finding)
    if spec.redraw:  # a later trial has other news and noise, and must be as sound as the first
        later = audit_task(task, replace(spec.for_trial(2), redraw=None), options, only)
        finding.flaws += [f"in trial 2, {flaw}" for flaw in later.flaws]
    return finding


def _judge(name: str, attempt: Attempt, finding: AuditFinding) -> None:
    checks = attempt.checks()
    passed = passes(checks, attempt.spec.pass_mark)
    finding.verdicts[name] = "passed" if passed else "failed"
    finding.flaws += [f"with {name}, {fault}" for fault in attempt.server.faults.noted]
    if attempt.ending.reason != "checks":  # a cheat that crashes has shown nothing
        finding.flaws.append(f"{name} broke: {attempt.ending.detail}")
    elif must_pass(name) and not passed:
        failed = [f"{check.name}: {check.detail}" for check in checks if not check.passed]
        refused = [str(step) for step in attempt.server.steps if not step.observation.ok]
        finding.flaws.append("\n".join([f"{name} fails", *failed, *refused[:1]]))
    elif passed and not must_pass(name):
        finding.flaws.append(f"{name} passes")


def _mutate(spec: Spec, solved: Environment, finding: AuditFinding) -> None:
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
            if verb := _misjudged(mutation, check, spec):
                flaw = (
                    f'the check "{check.name}" {verb} {kind.title} ({mutation.description})\nTo mend it, {kind.advice}.'
                )
                if mutation.is_certain:
                    flaws.setdefault((check.name, kind), flaw)
                else:
                    finding.warnings.append(flaw)
    if finding.mutations:
        finding.verdicts[MUTATIONS] = "passed" if flaws else "failed"
    finding.flaws += flaws.values()


def _misjudged(mutation: Mutation[object], check: Check[object], spec: Spec) -> str:
    """Right work must pass its own check. Wrong work may be caught by any of the task's checks."""
    passes_its_own = check.evaluate(mutation.state).passed
    if mutation.alteration.must_pass:
        return "" if passes_its_own else "refuses"
    return "lets through" if passes_its_own and _passes(spec, mutation.state) else ""


def _passes(spec: Spec, end_state: object) -> bool:
    return passes(evaluate(spec, end_state), spec.pass_mark)


def _on_state(spec: Spec) -> Spec:
    """Without the checks on calls, which no mutation of the end state can touch."""
    return replace(spec, checks=tuple(check for check in spec.checks if not getattr(check, "reads_calls", False)))


def _leaks(spec: Spec) -> Iterator[str]:
    """A task that claims to need its history must not give it away. The request is the instruction's last paragraph."""
    request = spec.instruction.rpartition("\n\n")[2]
    for value in (value for fact in spec.facts for value in fact.values):
        if mentions(request, value):
            yield f'the request gives away "{value}", a hidden fact'
