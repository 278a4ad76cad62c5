"""Checks a task that a model has written against the rules that need no model to judge them.

In a draft, `task` is the whole job in words. It is split into a short `request`, which the agent is given, and `facts`,
which the user says somewhere in a dialogue of several days.

A fact is written as in a task file: a sentence whose values stand between stars, such as "The cap is *$100*.", or a
pair {"first": ..., "then": ...} in which the second corrects the first. Each problem that is found is a sentence that
the model can act on in its next attempt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.spelling import mentions, scan, value_of
from pytest_odyssey.homer.task_draft import TaskDraft
from pytest_odyssey.people.dialogue.voice import ASSISTANT
from pytest_odyssey.people.dialogue.wording import spoken

MIN_DAYS = 5
MIN_TURNS = 100
MAX_REQUEST_WORDS = 40
_MIN_DAYS_WITH_FACTS = 3
_MAX_REPEATS_SHOWN = 3

_ADDRESS_OR_FILE_STEM = re.compile(
    r"""
      [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)+                       # dana@example.com
    | \b [\w-]+ (?=\.(?:xlsx|docx|pdf|txt|csv|png|jpg)\b)   # the "claims" of claims.xlsx
    """,
    re.VERBOSE,
)
_OTHER_MARKUP = re.compile(
    r"""
      \[ [^\[\]]* \| [^\[\]]* \]    # a choice of wordings: [Pay|Settle]
    | <\d{4}-\d\d-\d\d>             # a date that is worded by the day on which it is said: <2025-03-14>
    """,
    re.VERBOSE,
)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class FactStatement:
    """A fact statement is one thing that the user must say. A corrected fact makes two of them."""

    text: str
    """The sentence, without its stars."""
    values: tuple[str, ...]
    """The parts that were starred."""
    corrects: "FactStatement | None" = None
    is_superseded: bool = False

    def is_in(self, text: str) -> bool:
        """Say whether the text holds all the statement's values, or its very words if it has none."""
        wanted = self.values or (self.text,)
        return all(mentions(text, value) for value in wanted)

    def __str__(self) -> str:
        return f'"{shorten(self.text, 120)}"'


def statements(facts: Sequence[str | Json]) -> list[FactStatement]:
    """List what the user must say to convey these facts, with each correction straight after what it corrects."""
    listed = []
    for fact in facts:
        if isinstance(fact, str):
            listed.append(FactStatement(*_text_and_values(fact)))
        else:
            first = FactStatement(*_text_and_values(fact["first"]), is_superseded=True)
            correction = FactStatement(*_text_and_values(fact["then"]), corrects=first)
            listed += [first, correction]
    return listed


def _text_and_values(fact: str) -> tuple[str, tuple[str, ...]]:
    # A draft's facts have no markup left but the stars, so neither the date nor the draw is used.
    return spoken(fact, date.min, Draw("no choice is left"))


# The request and the facts.


def leaks(draft: TaskDraft) -> Iterator[str]:
    """Report each hidden value that the request gives away."""
    values: list[str] = []
    for statement in statements(draft.fields["facts"]):
        values.extend(statement.values)
    for value in dict.fromkeys(values):
        if _spells(draft.fields["request"], value):
            yield f'the request gives away "{value}", which is a hidden fact'


def split_problems(draft: TaskDraft, people: Sequence[str]) -> Iterator[str]:
    """Report what is wrong with the way in which a model split a task into a short request and hidden facts."""
    task = draft.fields["task"]
    request = draft.fields["request"]
    facts = draft.fields["facts"]

    word_count = len(request.split())
    if not 1 <= word_count <= MAX_REQUEST_WORDS:
        yield f"the request has {word_count} words: wanted 1 to {MAX_REQUEST_WORDS}"
    if not facts:
        yield "there is no hidden fact"
    for text in _marked_texts(facts):
        if not _is_well_marked(text):
            yield f'the fact "{shorten(text, 120)}" needs a value between *stars*, and no [a|b] or <date>'
            return  # the other rules go by the starred values
    yield from leaks(draft)

    # Together, the request and the facts that still stand must hold all of the task, and not its answer.
    standing_facts = [statement.text for statement in statements(facts) if not statement.is_superseded]
    conveyed = "\n".join([request, *standing_facts])
    colleagues = [name for name in people if name != draft.user]
    for detail in _lost_details(task, conveyed, colleagues, draft.now.year):
        yield f'the task has "{detail}", which is in neither the request nor a fact'
    for check in draft.fields["checks"]:
        if check["type"] != "answer":
            continue
        wanted = _texts_in([check.get("says"), *check.get("lines", {}).values()])
        results = [text for text in wanted if not _spells(task, text)]
        if results and all(_spells(conveyed, result) for result in results):
            yield f'"{results[0]}" is the answer, which the agent must work out and not be told'


def results_of(draft: TaskDraft) -> list[str]:
    """List what the checks want in a text or an event's title, but the task leaves for the agent to find."""
    wanted = []
    for check in draft.fields["checks"]:
        labelled_lines = check.get("lines") or {}
        wanted += _texts_in([check.get("says"), check.get("event"), *labelled_lines.values()])
    fact_texts = [statement.text for statement in statements(draft.fields["facts"])]
    given = "\n".join([draft.fields["task"], *fact_texts])
    return [text for text in wanted if not _spells(given, text)]


def _marked_texts(facts: Sequence[str | Json]) -> Iterator[str]:
    for fact in facts:
        if isinstance(fact, str):
            yield fact
        else:
            yield from fact.values()


def _is_well_marked(text: str) -> bool:
    """Say whether the text has at least one starred value, no empty one, and no other markup."""
    if text.count("*") % 2 or _OTHER_MARKUP.search(text):
        return False
    values = text.split("*")[1::2]  # every second piece lies between two stars
    return bool(values) and all(_LETTER_OR_DIGIT.search(value) for value in values)


def _spells(text: str, value: str) -> bool:
    """Say whether the text gives the value in any ordinary spelling, so that "a hundred" gives away "$100"."""
    return mentions(text, value) or mentions(text, value_of(value))


def _texts_in(value: object) -> list[str]:
    """Return the strings in a value, which may be lists within lists."""
    if isinstance(value, str):
        return [value]
    texts = []
    if isinstance(value, list):
        for item in value:
            texts += _texts_in(item)
    return texts


def _lost_details(task: str, conveyed: str, people: Sequence[str], this_year: int) -> list[str]:
    """List the task's figures, addresses, file names and people that the conveyed text lacks."""
    details = _lost_figures(task, conveyed, this_year)
    details += _ADDRESS_OR_FILE_STEM.findall(task)
    details += [name for name in people if mentions(task, name)]
    return [detail for detail in dict.fromkeys(details) if not mentions(conveyed, detail)]


def _lost_figures(task: str, conveyed: str, this_year: int) -> list[str]:
    """List the task's numbers, dates and times that the conveyed text has in no spelling."""
    # A mention such as "3/4" can be read in several ways, and any one of them will do.
    conveyed_readings = set()
    for mention in scan(conveyed):
        for reading in mention.readings:
            conveyed_readings.add((mention.kind, reading))
            if mention.kind == "date":
                # Any date also conveys its day with no year. One that has no year conveys that day of this year.
                year, month, day = reading
                conveyed_readings.add(("date", (None, month, day)))
                conveyed_readings.add(("date", (year or this_year, month, day)))

    lost = []
    for mention in scan(task):
        spelling = task[mention.start : mention.end]
        is_conveyed = any((mention.kind, reading) in conveyed_readings for reading in mention.readings)
        # A number in words is let go, since it may be no more than the "one" of "one of them".
        if not is_conveyed and re.search(r"\d", spelling):
            lost.append(spelling)
    return lost


# The dialogue.


class _DatedTurn(NamedTuple):
    day: int
    """The number of the dialogue's day, from 1."""
    speaker: str
    text: str


def length_problems(history: Sequence[Session]) -> Iterator[str]:
    """Report a dialogue that is too short, or that is padded with repeated exchanges or empty turns."""
    day_count = len({session.date for session in history if session.turns})
    if day_count < MIN_DAYS:
        yield f"the dialogue has {day_count} days: wanted at least {MIN_DAYS}"

    distinct_exchanges = set()
    for session in history:
        for start in range(0, len(session.turns), 2):
            distinct_exchanges.add(session.turns[start : start + 2])
    turn_count = sum(len(exchange) for exchange in distinct_exchanges)
    if turn_count < MIN_TURNS:
        yield f"the dialogue has {turn_count} turns, not counting repeated exchanges: wanted at least {MIN_TURNS}"

    if any(not turn.text for turn in _dated_turns(history)):
        yield "a turn of the dialogue is empty"


def placing_problems(facts: Sequence[str | Json], history: Sequence[Session]) -> Iterator[str]:
    """Report facts that are missing, repeated or said on too few days, and corrections that come too early."""
    all_statements = statements(facts)
    turns = _dated_turns(history)
    day_of: dict[FactStatement, int] = {}
    for statement in all_statements:
        own_turns = _turns_that_say(statement, all_statements, turns)
        user_turns = [turn for turn in own_turns if turn.speaker != ASSISTANT]
        if not user_turns:
            wanted = " and ".join(f'"{value}"' for value in statement.values) or "it word for word"
            yield f"the fact {statement} is missing: no turn of the user's own holds {wanted}"
        elif len(own_turns) > 1:
            shown_turns = own_turns[:_MAX_REPEATS_SHOWN]
            places = "; ".join(f'day {turn.day}, {turn.speaker}: "{shorten(turn.text, 80)}"' for turn in shown_turns)
            yield f"the fact {statement} is said {len(own_turns)} times, not once ({places})"
        else:
            [turn] = own_turns
            day_of[statement] = turn.day
            if statement.corrects in day_of and day_of[statement.corrects] >= turn.day:
                yield f"the fact {statement} must come on a later day than the one it changes"

    # Statements with the same values are found in the same turn, and so count as one here.
    distinct_statements = {frozenset(statement.values) or statement.text for statement in all_statements}
    days_wanted = min(_MIN_DAYS_WITH_FACTS, len(distinct_statements))
    days_used = len(set(day_of.values()))
    all_are_placed = len(day_of) == len(all_statements)
    if all_are_placed and days_used < days_wanted:
        yield f"the facts are said on {days_used} of the days: spread them over at least {days_wanted}"


def _dated_turns(history: Sequence[Session]) -> list[_DatedTurn]:
    turns = []
    for day, session in enumerate(history, start=1):
        turns += [_DatedTurn(day, turn.speaker, turn.text) for turn in session.turns]
    return turns


def _turns_that_say(
    statement: FactStatement, all_statements: Sequence[FactStatement], turns: Sequence[_DatedTurn]
) -> list[_DatedTurn]:
    """Return the turns that hold all the statement's values, other than those that are there for another statement."""
    holding_turns = [turn for turn in turns if statement.is_in(turn.text)]

    # "Pay *Dana* *$100*" includes "Ask *Dana*". A turn that says the first is no repeat of the second.
    including = [other for other in all_statements if other != statement and statement.is_in(other.text)]
    own_turns = []
    for turn in holding_turns:
        if not any(other.is_in(turn.text) for other in including):
            own_turns.append(turn)

    # Two statements that include each other cannot be told apart, so the first turn counts for both.
    has_twin = any(other.is_in(statement.text) for other in including)
    if has_twin and not own_turns:
        return holding_turns[:1]
    return own_turns
