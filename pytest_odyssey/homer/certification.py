"""What a draft must pass to become a task: the solver, the judges and the audit."""

from dataclasses import replace

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.grading.audit.trial import AuditFinding, audit_task, must_pass
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.dialogue import for_reading, own_dialogue, write_dialogue
from pytest_odyssey.homer.model_access import Form, ModelConversation, SharedModelAccess, prompt
from pytest_odyssey.homer.playthrough import Playthrough, play
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.office.accesses import accesses
from pytest_odyssey.office.environment import instruction


class Vote(Form):
    reason: str
    complete: bool
    leaks: bool


class Certification:
    """One draft's way through. Whatever is free or cheap comes before what it could save."""

    def __init__(self, account: SharedModelAccess | None, bench: SuiteFolder) -> None:
        self.evidence: list[str] = []
        self._account, self._bench = account, bench

    def certify(self, draft: TaskDraft) -> TaskDraft:
        """Raises DraftRejected."""
        if self._account:
            writer, solver = (
                ModelConversation(self._account, draft.name),
                ModelConversation(self._account, draft.name, solver=True),
            )
            draft = self._with_models(draft, writer, solver)
        else:
            draft = own_dialogue(draft, self._bench)
            self.evidence.append("No model took part: no solver has tried it, and no judge has read it.")
        finding = _audited(*self._bench.load(draft))
        cheats = sum(name.startswith("cheat:") and seen == "failed" for name, seen in finding.verdicts.items())
        self.evidence.append(f"Its oracles pass. {cheats} cheats and {finding.mutations} mutations fail.")
        return draft

    def screen(self, draft: TaskDraft) -> None:
        """The checks are of known kinds and no cheat passes them. That costs nothing to find out."""
        if draft.fields.get("facts") and (leaks := list(rules.leaks(draft))):
            raise DraftRejected("rules", *leaks)
        task, spec = self._bench.load(draft)
        _audited(task, replace(spec, privileged={x: y for x, y in spec.privileged.items() if not must_pass(x)}))

    def _with_models(self, draft: TaskDraft, writer: ModelConversation, solver: ModelConversation) -> TaskDraft:
        draft = self._solved(draft, solver)
        if had_facts := bool(draft.fields.get("facts")):
            self._needs_facts(draft, solver)
        draft, rounds = write_dialogue(draft, writer, self._bench)
        self.evidence.append(f"Its dialogue passed the rules and the verifier in round {rounds}.")
        if not had_facts:
            self._needs_facts(draft, solver)
        self._judge(draft, writer)
        return draft

    def _try(self, draft: TaskDraft, solver: ModelConversation, words: str) -> Playthrough:
        return play(solver, "solver", *self._bench.load(draft), instruction(draft.user, draft.now, words))

    def _solved(self, draft: TaskDraft, solver: ModelConversation) -> TaskDraft:
        tried = self._try(draft, solver, draft.fields["task"])
        if tried.failures:
            raise DraftRejected("solver", "it fails from the full task", *tried.failures)
        made = [step.call for step in tried.steps if step.call and step.observation.ok]
        calls = [{"tool": x.tool, "arguments": {k: v for k, v in x.arguments.items() if v is not None}} for x in made]
        read = (access.place for step in tried.steps for access in accesses(step) if not access.writes)
        reads = [path for path in dict.fromkeys(read) if path in draft.files]
        self.evidence.append("The solver passes from the full task, and its calls are the oracle.")
        # All that it looked at is not all that must be read, so a file counts only if there was no other.
        workspace = draft.fields.get("workspace") or ({"reads": reads} if len(reads) == 1 else {})
        solution = {"calls": calls} | ({"answer": tried.answer} if tried.answer else {})
        return draft.having(solution=solution, workspace=workspace)

    def _needs_facts(self, draft: TaskDraft, solver: ModelConversation) -> None:
        request = draft.fields["request"]
        told = []
        for said in rules.statements(draft.fields["facts"]):
            told.append(f"  Later I corrected that: {said.text}" if said.changes else f"- {said.text}")
        if failures := self._try(draft, solver, "\n".join([request, prompt("told"), *told])).failures:
            raise DraftRejected("solver", "it fails from the request and the facts", *failures)
        # A solver that declines a bare request does not show whether the facts could be guessed.
        if not self._try(draft, solver, f"{request}\n{prompt('guess')}").failures:
            raise DraftRejected("solver", "it passes from the request alone, so the task needs no history")
        self.evidence.append("The solver passes from the request and the facts, and fails from the request alone.")

    def _judge(self, draft: TaskDraft, line: ModelConversation) -> None:
        """Each judge looks from another side, or a model at temperature 0 would cast one vote five times."""
        sides = prompt("judges").splitlines()
        votes = [line.fill(Vote, "judge", for_reading(draft) | {"look_hardest_at": side}) for side in sides]
        against = {
            "incomplete": [vote.reason for vote in votes if not vote.complete],
            "leaky": [vote.reason for vote in votes if vote.leaks],
        }
        for fault, reasons in against.items():
            if 2 * len(reasons) > len(votes):
                raise DraftRejected(
                    "judges", f"{len(reasons)} of {len(votes)} find it {fault}", *dict.fromkeys(reasons)
                )
        for fault, reasons in against.items():
            self.evidence.append(f"{len(reasons)} of {len(votes)} judges find it {fault}. {' '.join(reasons)}".strip())


def _audited(task: Task, spec: Spec) -> AuditFinding:
    try:
        finding = audit_task(task, spec, Options())
    except Exception as error:  # a model may write checks that no mutation was made for
        raise DraftRejected("audit", f"it cannot be audited: {error!r}") from None
    if finding.flaws:
        raise DraftRejected("audit", *(flaw.partition("\nTraceback")[0] for flaw in finding.flaws))
    return finding
