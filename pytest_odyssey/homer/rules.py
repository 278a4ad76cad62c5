"""What code can check of a request, its facts and a dialogue. Each problem is a sentence that a writer can act on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.spelling import mentions, scan, value_of
from pytest_odyssey.homer.task_draft import TaskDraft
from pytest_odyssey.people.dialogue.voice import ASSISTANT
from pytest_odyssey.people.dialogue.wording import spoken

MIN_DAYS, MIN_TURNS = 5, 100
MAX_REQUEST_WORDS = 40
_MIN_DAYS_WITH_FACTS = 3
_NAMED_THING = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[\w-]+(?=\.(?:xlsx|docx|pdf|txt|csv|png|jpg)\b)")


@dataclass(frozen=True)
class Said:
    """A fact, or one half of a fact that is changed."""

    text: str
    values: tuple[str, ...]
    changes: "Said | None" = None
    is_superseded: bool = False

    def is_in(self, text: str) -> bool:
        return all(mentions(text, value) for value in self.values or [self.text])

    def __str__(self) -> str:
        return f'"{shorten(self.text, 120)}"'


def statements(facts: Sequence[str | Json]) -> list[Said]:
    found: list[Said] = []
    for fact in facts:
        if isinstance(fact, str):
            found.append(Said(*_unmarked(fact)))
        else:
            found.append(Said(*_unmarked(fact["first"]), is_superseded=True))
            found.append(Said(*_unmarked(fact["then"]), changes=found[-1]))
    return found


def leaks(draft: TaskDraft) -> Iterator[str]:
    request = draft.fields["request"]
    for value in dict.fromkeys(value for said in statements(draft.fields["facts"]) for value in said.values):
        if _spells(request, value):
            yield f'the request gives away "{value}", which is a hidden fact'


def split_problems(draft: TaskDraft, people: Sequence[str]) -> Iterator[str]:
    """Of a request and facts that a model made of a task."""
    task, request, facts = (draft.fields[name] for name in ("task", "request", "facts"))
    if not 0 < (words := len(request.split())) <= MAX_REQUEST_WORDS:
        yield f"the request has {words} words: wanted 1 to {MAX_REQUEST_WORDS}"
    if not facts:
        yield "there is no hidden fact"
    texts = [text for fact in facts for text in ([fact] if isinstance(fact, str) else fact.values())]
    if unfit := [text for text in texts if not _is_well_marked(text)]:
        yield f'the fact "{shorten(unfit[0], 120)}" needs a value between *stars*, and no [a|b] or <date>'
        return
    yield from leaks(draft)
    told = "\n".join([request, *(said.text for said in statements(facts) if not said.is_superseded)])
    for lost in _lost(task, told, [name for name in people if name != draft.user], draft.now.year):
        yield f'the task has "{lost}", which is in neither the request nor a fact'
    for check in (check for check in draft.fields["checks"] if check["type"] == "answer"):
        wanted = _listed([check.get("says"), *check.get("lines", {}).values()])
        results = [x for x in wanted if isinstance(x, str) and not _spells(task, x)]
        if results and all(_spells(told, result) for result in results):
            yield f'"{results[0]}" is the answer, which the agent must work out and not be told'


def results_of(draft: TaskDraft) -> list[str]:
    """What the checks want in a text or an event's title and the task does not give, so the agent must find it."""
    wanted: list[object] = []
    for check in draft.fields["checks"]:
        wanted += _listed([check.get("says"), check.get("event"), *(check.get("lines") or {}).values()])
    told = "\n".join([draft.fields["task"], *(said.text for said in statements(draft.fields["facts"]))])
    return [value for value in wanted if isinstance(value, str) and not _spells(told, value)]


def length_problems(history: Sequence[Session]) -> Iterator[str]:
    if (days := len({session.date for session in history if session.turns})) < MIN_DAYS:
        yield f"the dialogue has {days} days: wanted at least {MIN_DAYS}"
    exchanges = {x.turns[at : at + 2] for x in history for at in range(0, len(x.turns), 2)}
    if (turns := sum(map(len, exchanges))) < MIN_TURNS:
        yield f"the dialogue has {turns} turns, not counting repeated exchanges: wanted at least {MIN_TURNS}"
    if any(not turn.text for session in history for turn in session.turns):
        yield "a turn of the dialogue is empty"


def placing_problems(facts: Sequence[str | Json], history: Sequence[Session]) -> Iterator[str]:
    """A fact is said by the turn that holds all of its values."""
    all_said = statements(facts)
    turns = [(day, turn) for day, session in enumerate(history, 1) for turn in session.turns]
    days: dict[Said, int] = {}
    for said in all_said:
        holding = [(day, turn) for day, turn in turns if said.is_in(turn.text)]
        # Another fact may share these values, and its turn must then hold them too.
        wider = [x for x in all_said if x != said and said.is_in(x.text)]
        own = [each for each in holding if not any(x.is_in(each[1].text) for x in wider)]
        own = own or (holding[:1] if any(x.is_in(said.text) for x in wider) else [])
        if not any(turn.speaker != ASSISTANT for _, turn in own):
            wanted = " and ".join(f'"{value}"' for value in said.values) or "it word for word"
            yield f"the fact {said} is missing: no turn of the user's own holds {wanted}"
        elif len(own) > 1:
            again = "; ".join(f'day {day}, {turn.speaker}: "{shorten(turn.text, 80)}"' for day, turn in own[:3])
            yield f"the fact {said} is said {len(own)} times, not once ({again})"
        else:
            days[said] = own[0][0]
            if said.changes in days and days[said.changes] >= days[said]:
                yield f"the fact {said} must come on a later day than the one it changes"
    spread = min(_MIN_DAYS_WITH_FACTS, len({frozenset(x.values) or x.text for x in all_said}))
    if len(days) == len(all_said) and len(set(days.values())) < spread:
        yield f"the facts are said on {len(set(days.values()))} of the days: spread them over at least {spread}"


def _unmarked(text: str) -> tuple[str, tuple[str, ...]]:
    return spoken(text, date.min, Draw("no choice is left"))


def _is_well_marked(text: str) -> bool:
    values = text.split("*")[1::2]
    is_starred = bool(values) and text.count("*") % 2 == 0 and all(re.search(r"[^\W_]", value) for value in values)
    return is_starred and not re.search(r"\[[^\[\]]*\|[^\[\]]*\]|<\d{4}-\d\d-\d\d>", text)


def _spells(text: str, value: str) -> bool:
    """In any ordinary way, so that "a hundred" gives away "$100"."""
    return mentions(text, value) or mentions(text, value_of(value))


def _lost(task: str, told: str, people: Sequence[str], year: int) -> list[str]:
    """The task's names, files and figures that are not told. A number in words may be a mere "one of them"."""
    kept = {(mention.kind, reading) for mention in scan(told) for reading in mention.readings}
    dates = [reading for kind, reading in kept if kind == "date"]
    kept |= {("date", (each, month, day)) for said, month, day in dates for each in (None, said or year)}
    figures = [task[x.start : x.end] for x in scan(task) if kept.isdisjoint((x.kind, each) for each in x.readings)]
    names = [*_NAMED_THING.findall(task), *(name for name in people if mentions(task, name))]
    lost = [*(figure for figure in figures if re.search(r"\d", figure)), *names]
    return [each for each in dict.fromkeys(lost) if not mentions(told, each)]


def _listed(says: object) -> list[object]:
    return [value for each in says for value in _listed(each)] if isinstance(says, list) else [says]
