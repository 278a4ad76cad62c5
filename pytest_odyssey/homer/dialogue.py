"""Hiding a task in a dialogue: a writer drafts, code checks what it can, and a verifier reads the rest."""

from collections.abc import Sequence

from pytest_odyssey.core.history import Session, Turn, transcript
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.model_access import Form, ModelConversation
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.people.clock import workdays_after
from pytest_odyssey.people.dialogue.voice import ASSISTANT

_FILES_SHOWN = 100


class HiddenFact(Form):
    text: str
    """As the user would say it, with each value that carries it between *stars*."""
    earlier: str | None = None
    """What the user had said before, which this changes, starred alike. Mostly null."""

    def field(self) -> str | Json:
        text, earlier = (" ".join((each or "").split()) for each in (self.text, self.earlier))
        return {"first": earlier, "then": text} if earlier else text


class ChatExchange(Form):
    user: str
    assistant: str


class ChatDay(Form):
    exchanges: list[ChatExchange]


class Dialogue(Form):
    days: list[ChatDay]


class _Split(Form):
    request: str
    facts: list[HiddenFact]


class HiddenTask(Dialogue, _Split):
    """The request and the facts come first, so that the dialogue is written with them in view."""


class JudgeReply(Form):
    feedback: str
    """Which turns to change, and how. Empty if it passes."""
    passed: bool


def write_dialogue(draft: TaskDraft, line: ModelConversation, bench: SuiteFolder) -> tuple[TaskDraft, int]:
    """With the round in which it was accepted. A draft with no facts also gets those, and a short request."""
    revision: Json = {}
    for number in range(1, MAX_ROUNDS + 1):
        reply, written = _drafted(draft, line, revision)
        try:
            _check(written, is_split=not draft.fields.get("facts"), bench=bench)
            verdict = line.fill(JudgeReply, "verifier", for_reading(written))
            if verdict.passed:
                return written, number
            raise DraftRejected("verifier", verdict.feedback or "it gave no reason")
        except DraftRejected as rejection:
            if rejection.stage == "model":
                raise
            last, revision = rejection, {"your_last_draft": reply.model_dump(), "problems": rejection.reasons}
    raise DraftRejected(last.stage, f"after {MAX_ROUNDS} rounds, {last.reasons[0]}", *last.reasons[1:])


def own_dialogue(draft: TaskDraft, bench: SuiteFolder) -> TaskDraft:
    """By the office's own writer, which says each fact once and needs no model."""
    _, spec = bench.load(draft.having(asides=list(draft.asides)))
    return draft.having(history=plain(spec.history))


def for_reading(draft: TaskDraft) -> Json:
    """What the verifier and the judges are shown."""
    dialogue = transcript(map(Session.from_json, draft.fields["history"])).splitlines()
    return setting(draft) | {name: draft.fields[name] for name in ("task", "request", "facts")} | {"dialogue": dialogue}


def setting(draft: TaskDraft) -> Json:
    return {"user": draft.user, "now": draft.now}


def people_in(draft: TaskDraft) -> Sequence[str]:
    start = Contents(draft.files, draft.now)
    named = [check.get(key) for check in draft.fields["checks"] for key in ("to", "cc", "people")]
    lists = [[each] if isinstance(each, str) else each or [] for each in (draft.fields.get("people"), *named)]
    return [*start.mailboxes, *start.calendars, *(name for each in lists for name in each)]


def _drafted(draft: TaskDraft, line: ModelConversation, revision: Json) -> tuple[Dialogue, TaskDraft]:
    fields = draft.fields
    dates = [workdays_after(draft.now.date(), ago) for ago in range(-rules.MIN_DAYS, 0)]
    scene = setting(draft) | {"days_of_the_chat": [f"{day:%A} {day}" for day in dates]}
    if fields.get("facts"):
        given = {"request": fields["request"], "facts": fields["facts"], "asides": draft.asides}
        given["words_to_avoid"] = rules.results_of(draft)
        reply = line.fill(Dialogue, "dialogue_writer", scene | given | revision)
    else:
        given = {"task": fields["task"], "files": sorted(draft.files)[:_FILES_SHOWN]}
        reply = split = line.fill(HiddenTask, "writer", scene | given | revision)
        draft = draft.having(request=" ".join(split.request.split()), facts=[fact.field() for fact in split.facts])
    days, speakers = [day for day in reply.days if day.exchanges], (draft.user.partition(" ")[0], ASSISTANT)
    history = []
    for ago, day in enumerate(days, -len(days)):
        texts = [" ".join(text.split()) for each in day.exchanges for text in (each.user, each.assistant)]
        turns = tuple(Turn(speakers[at % 2], text) for at, text in enumerate(texts))
        history.append(Session(str(workdays_after(draft.now.date(), ago)), turns))
    return reply, draft.having(history=plain(history))


def _check(draft: TaskDraft, *, is_split: bool, bench: SuiteFolder) -> None:
    history = list(map(Session.from_json, draft.fields["history"]))
    problems = list(rules.split_problems(draft, people_in(draft))) if is_split else []
    problems = problems or list(rules.placing_problems(draft.fields["facts"], history))
    if problems := [*problems, *rules.length_problems(history)]:
        raise DraftRejected("rules", *problems)
    try:
        bench.load(draft)
    except DraftRejected as mistake:
        raise DraftRejected("rules", *mistake.reasons) from None
