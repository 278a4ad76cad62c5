"""Hides a task's facts in days of chat between the user and an assistant.

A model drafts the dialogue, the code in `rules` checks what it can, and a second model, the verifier, reads it for the
rest. Any problem goes back to the first model, the writer, for another round.
"""

from pytest_odyssey.core.history import Session, Turn, transcript
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.model_access import Form, ModelConversation
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.people.clock import workdays_after
from pytest_odyssey.people.dialogue.voice import ASSISTANT

_MAX_PATHS_SHOWN = 100


# The forms that the writers and the verifier fill in. Their docstrings are addressed to the model.


class HiddenFact(Form):
    text: str
    """As the user would say it, with each value that carries it between *stars*."""
    earlier: str | None = None
    """What the user had said before, which this changes, starred alike. Mostly null."""

    def for_task_file(self) -> str | Json:
        """Return the fact as an entry of a task file's `facts`."""
        text = on_one_line(self.text)
        earlier = on_one_line(self.earlier or "")
        if earlier:
            return {"first": earlier, "then": text}
        return text


class ChatExchange(Form):
    user: str
    assistant: str


class ChatDay(Form):
    exchanges: list[ChatExchange]


# The reply when the request and the facts are given.
class Dialogue(Form):
    days: list[ChatDay]


class _RequestAndFacts(Form):
    request: str
    facts: list[HiddenFact]


# The reply when the writer must also split the whole task into a short request and hidden facts.
# Pydantic puts the fields of the last base class first.
class HiddenTask(Dialogue, _RequestAndFacts):
    """The request and the facts come first, so that the dialogue is written with them in view."""


# The verifier's reply.
class JudgeReply(Form):
    feedback: str
    """Which turns to change, and how. Empty if it passes."""
    passed: bool


def write_dialogue(draft: TaskDraft, writer: ModelConversation, scratch_folder: SuiteFolder) -> tuple[TaskDraft, int]:
    """Return the draft with a history, and the round in which that was accepted. Raises DraftRejected.

    A draft with no facts yet also gets those, and a short request in place of its whole task.
    """
    feedback: Json = {}
    for round_number in range(1, MAX_ROUNDS + 1):
        reply, candidate = _ask_for_dialogue(draft, writer, feedback)
        try:
            _check_rules(candidate, scratch_folder, was_split_by_model=not draft.has_facts)
            _ask_verifier(candidate, writer)
        except DraftRejected as rejection:
            if rejection.stage == "model":  # the verifier failed to reply, which is no fault of the dialogue
                raise
            last_rejection = rejection
            feedback = rejection.as_feedback(reply.model_dump())
        else:
            return candidate, round_number
    raise last_rejection.as_final()


def write_dialogue_without_model(draft: TaskDraft, scratch_folder: SuiteFolder) -> TaskDraft:
    """Return the draft with a history made without a model, as happens when a task file with none is loaded."""
    _, spec = scratch_folder.load(draft.with_fields(asides=list(draft.asides)))
    return draft.with_fields(history=plain(spec.history))


def material_for_review(draft: TaskDraft) -> Json:
    """Return what the verifier and the judges are shown of a draft."""
    return draft.setting() | {
        "task": draft.fields["task"],
        "request": draft.fields["request"],
        "facts": draft.fields["facts"],
        "dialogue": transcript(_history_of(draft)).splitlines(),
    }


def people_in(draft: TaskDraft) -> list[str]:
    """List everyone who has a mailbox or a calendar, or whom the task's `people` or its checks name."""
    contents = Contents(draft.files, draft.now)
    entries = [draft.fields.get("people")]
    for check in draft.fields["checks"]:
        entries += [check.get("to"), check.get("cc"), check.get("people")]

    people = [*contents.mailboxes, *contents.calendars]
    for entry in entries:
        if isinstance(entry, str):
            people.append(entry)
        elif entry:
            people.extend(entry)
    return people


def on_one_line(text: str) -> str:
    """Reduce each run of spaces and line breaks in a model's text to one space."""
    return " ".join(text.split())


def _ask_for_dialogue(draft: TaskDraft, writer: ModelConversation, feedback: Json) -> tuple[Dialogue, TaskDraft]:
    """Return the writer's reply for one round, and the draft with that reply worked in."""
    dates = [workdays_after(draft.now.date(), offset) for offset in range(-rules.MIN_DAYS, 0)]
    material = draft.setting() | {"days_of_the_chat": [f"{day:%A} {day}" for day in dates]}
    if draft.has_facts:
        material["request"] = draft.fields["request"]
        material["facts"] = draft.fields["facts"]
        material["asides"] = draft.asides  # remarks for the chat that the task does not need
        material["words_to_avoid"] = rules.results_of(draft)  # the results that the agent must find itself
        reply = writer.fill(Dialogue, "dialogue_writer", material | feedback)
    else:
        material["task"] = draft.fields["task"]
        material["files"] = sorted(draft.files)[:_MAX_PATHS_SHOWN]
        reply = writer.fill(HiddenTask, "writer", material | feedback)
        facts = [fact.for_task_file() for fact in reply.facts]
        draft = draft.with_fields(request=on_one_line(reply.request), facts=facts)
    return reply, draft.with_fields(history=plain(_as_sessions(reply, draft)))


def _as_sessions(dialogue: Dialogue, draft: TaskDraft) -> list[Session]:
    """Turn a dialogue into a history, whose days are the last workdays before the task's own."""
    first_name = draft.user.partition(" ")[0]
    days = [day for day in dialogue.days if day.exchanges]
    sessions = []
    for offset, day in enumerate(days, start=-len(days)):
        turns = []
        for exchange in day.exchanges:
            turns.append(Turn(first_name, on_one_line(exchange.user)))
            turns.append(Turn(ASSISTANT, on_one_line(exchange.assistant)))
        date = workdays_after(draft.now.date(), offset)
        sessions.append(Session(str(date), tuple(turns)))
    return sessions


def _history_of(draft: TaskDraft) -> list[Session]:
    return [Session.from_json(session) for session in draft.fields["history"]]


def _check_rules(draft: TaskDraft, scratch_folder: SuiteFolder, *, was_split_by_model: bool) -> None:
    """Raise DraftRejected unless the draft keeps to the rules, and loads as a task file."""
    history = _history_of(draft)
    problems: list[str] = []
    if was_split_by_model:
        problems.extend(rules.split_problems(draft, people_in(draft)))
    if not problems:  # facts that are themselves faulty cannot be looked for
        problems.extend(rules.placing_problems(draft.fields["facts"], history))
    problems.extend(rules.length_problems(history))
    if problems:
        raise DraftRejected("rules", *problems)
    try:
        scratch_folder.load(draft)
    except DraftRejected as rejection:
        raise DraftRejected("rules", *rejection.reasons) from None


def _ask_verifier(draft: TaskDraft, model: ModelConversation) -> None:
    """Raise DraftRejected, with the verifier's feedback, unless it passes the dialogue."""
    verdict = model.fill(JudgeReply, "verifier", material_for_review(draft))
    if not verdict.passed:
        raise DraftRejected("verifier", verdict.feedback or "it gave no reason")
