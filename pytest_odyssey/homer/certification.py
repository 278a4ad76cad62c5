"""Puts a draft through the quality control that it must pass to become a task.

A draft has a full task, which says everything, and a short request, which leaves out the facts that the dialogue hides.
The solver and the judges are models. A cheat is a scripted wrong attempt, and an oracle a scripted solution.

1. Screening needs no model. The request must give no fact away, and no cheat may pass the checks.
2. A solver must pass from the full task. Its calls become the task's oracle.
3. The solver must pass from the request and the facts, and fail from the request alone.
4. The dialogue is written and verified. If the draft has no facts yet, this step finds them, and precedes step 3.
5. Judges vote on whether the dialogue is complete, and whether it leaks the answer.
6. The finished task is audited, as by `odyssey audit`.

The cheaper steps come first, so that a hopeless draft costs little.
"""

from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.grading.audit.trial import AuditFinding, audit_task, must_pass
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.dialogue import material_for_review, write_dialogue, write_dialogue_without_model
from pytest_odyssey.homer.model_access import Form, ModelConversation, SharedModelAccess, prompt
from pytest_odyssey.homer.playthrough import Playthrough, play
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.office.accesses import accesses
from pytest_odyssey.office.environment import instruction


# The form that each judge fills in.
class Vote(Form):
    reason: str
    complete: bool
    leaks: bool


class Certification:
    """A certification takes one draft through the steps. Each step raises DraftRejected, or adds to the evidence."""

    def __init__(self, model_access: SharedModelAccess | None, scratch_folder: SuiteFolder) -> None:
        self.evidence: list[str] = []
        """A sentence about each step that the draft has passed, for the review page."""
        self._model_access = model_access
        self._scratch_folder = scratch_folder

    def screen(self, draft: TaskDraft) -> None:
        """Make the first step, which is free: the request leaks no fact, the checks load, and no cheat passes them."""
        if draft.has_facts:
            leaks = list(rules.leaks(draft))
            if leaks:
                raise DraftRejected("rules", *leaks)
        task, spec = self._scratch_folder.load(draft)
        # The draft may have no oracle yet, so only the agents that must fail are run.
        cheats = {name: agent for name, agent in spec.privileged.items() if not must_pass(name)}
        _audit(task, replace(spec, privileged=cheats))

    def certify(self, draft: TaskDraft) -> TaskDraft:
        """Take a screened draft through the other steps, and return it with its dialogue and its oracle."""
        if self._model_access:
            draft = self._complete_with_models(draft, self._model_access)
        else:
            draft = write_dialogue_without_model(draft, self._scratch_folder)
            self.evidence.append("No model took part: no solver has tried it, and no judge has read it.")

        task, spec = self._scratch_folder.load(draft)
        finding = _audit(task, spec)
        failed = [name for name, verdict in finding.verdicts.items() if verdict == "failed"]
        cheats = [name for name in failed if name.startswith("cheat:")]
        self.evidence.append(f"Its oracles pass. {len(cheats)} cheats and {finding.mutations} mutations fail.")
        return draft

    def _complete_with_models(self, draft: TaskDraft, model_access: SharedModelAccess) -> TaskDraft:
        writer = ModelConversation(model_access, draft.name)
        solver = ModelConversation(model_access, draft.name, solver=True)
        draft = self._add_solution(draft, solver)

        # The facts are tested as soon as there are any, which may save writing the dialogue.
        came_with_facts = draft.has_facts
        if came_with_facts:
            self._test_facts(draft, solver)
        draft, round_number = write_dialogue(draft, writer, self._scratch_folder)
        self.evidence.append(f"Its dialogue passed the rules and the verifier in round {round_number}.")
        if not came_with_facts:
            self._test_facts(draft, solver)

        self._ask_judges(draft, writer)
        return draft

    def _solve(self, draft: TaskDraft, solver: ModelConversation, request: str) -> Playthrough:
        """Let the solver play the draft from this wording of the request."""
        task, spec = self._scratch_folder.load(draft)
        return play(solver, "solver", task, spec, instruction(draft.user, draft.now, request))

    def _add_solution(self, draft: TaskDraft, solver: ModelConversation) -> TaskDraft:
        """Have the solver pass from the full task, and return the draft with what it did as the `solution`."""
        playthrough = self._solve(draft, solver, draft.fields["task"])
        if playthrough.failures:
            raise DraftRejected("solver", "it fails from the full task", *playthrough.failures)
        self.evidence.append("The solver passes from the full task, and its calls are the oracle.")

        solution: Json = {"calls": _successful_calls(playthrough.steps)}
        if playthrough.answer:
            solution["answer"] = playthrough.answer

        # `reads` names the files that must be read. The solver may have read more than it needed, so this is set only
        # if it read a single file.
        workspace = draft.fields.get("workspace") or {}
        files_read = _places_read(playthrough.steps).intersection(draft.files)
        if not workspace and len(files_read) == 1:
            workspace = {"reads": list(files_read)}
        return draft.with_fields(solution=solution, workspace=workspace)

    def _test_facts(self, draft: TaskDraft, solver: ModelConversation) -> None:
        """Test that the facts are enough to pass with, and that the task cannot be passed without them."""
        request = draft.fields["request"]
        lines = [request, prompt("told")]
        for statement in rules.statements(draft.fields["facts"]):
            if statement.corrects:
                lines.append(f"  Later I corrected that: {statement.text}")
            else:
                lines.append(f"- {statement.text}")
        with_facts = self._solve(draft, solver, "\n".join(lines))
        if with_facts.failures:
            raise DraftRejected("solver", "it fails from the request and the facts", *with_facts.failures)

        # The solver is told to guess, since one that declines a bare request does not show whether a guess would do.
        without_facts = self._solve(draft, solver, f"{request}\n{prompt('guess')}")
        if not without_facts.failures:
            raise DraftRejected("solver", "it passes from the request alone, so the task needs no history")
        self.evidence.append("The solver passes from the request and the facts, and fails from the request alone.")

    def _ask_judges(self, draft: TaskDraft, model: ModelConversation) -> None:
        """Reject the draft if most judges find it incomplete, or most find that it leaks."""
        # Each judge has another focus. Otherwise a model at temperature 0 would cast one vote five times.
        material = material_for_review(draft)
        focuses = prompt("judges").splitlines()
        votes = [model.fill(Vote, "judge", material | {"look_hardest_at": focus}) for focus in focuses]
        reasons_by_fault = {
            "incomplete": [vote.reason for vote in votes if not vote.complete],
            "leaky": [vote.reason for vote in votes if vote.leaks],
        }
        for fault, reasons in reasons_by_fault.items():
            if len(reasons) > len(votes) / 2:
                distinct_reasons = dict.fromkeys(reasons)
                raise DraftRejected("judges", f"{len(reasons)} of {len(votes)} find it {fault}", *distinct_reasons)
        for fault, reasons in reasons_by_fault.items():
            self.evidence.append(f"{len(reasons)} of {len(votes)} judges find it {fault}. {' '.join(reasons)}".strip())


def _successful_calls(steps: Sequence[Step]) -> list[Json]:
    """Return the calls that succeeded, as a task file's `solution` lists them."""
    calls = []
    for step in steps:
        if step.call and step.observation.ok:
            arguments = {name: value for name, value in step.call.arguments.items() if value is not None}
            calls.append({"tool": step.call.tool, "arguments": arguments})
    return calls


def _places_read(steps: Sequence[Step]) -> set[str]:
    places: set[str] = set()
    for step in steps:
        places.update(access.place for access in accesses(step) if not access.writes)
    return places


def _audit(task: Task, spec: Spec) -> AuditFinding:
    """Audit the task. Raises DraftRejected if an oracle fails, or a cheat or a mutation passes."""
    try:
        finding = audit_task(task, spec, Options())
    except Exception as error:  # a model may write checks that no mutation was made for
        raise DraftRejected("audit", f"it cannot be audited: {error!r}") from None
    if finding.flaws:
        without_tracebacks = [flaw.partition("\nTraceback")[0] for flaw in finding.flaws]
        raise DraftRejected("audit", *without_tracebacks)
    return finding
