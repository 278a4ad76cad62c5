"""A run in other programs' formats."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.history import Session, transcript
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.runs.episodes import StoredEpisode

NO_ANSWER = "Done."


@dataclass(frozen=True)
class AgentCall:
    """One call of the agent. An episode has several if a test solved again, or if its days were fresh."""

    request: str
    image: str | None
    steps: Sequence[Json]
    answer: str | None
    ends_after: int
    """The number of the episode's last step so far."""
    is_last: bool


def turns(details: Json, trace: Sequence[Json]) -> Iterator[AgentCall]:
    """From `episode.json` and the trace."""
    context = details["context"]
    if context is None:
        context = transcript(map(Session.from_json, details["history"]))
    only = {"instruction": details["instruction"], "opening": details["opening"]["text"], "answer": details["answer"]}
    stored = details.get("turns") or [only | {"after_step": 0}]
    ends = [*(turn["after_step"] for turn in stored[1:]), len(trace)]
    for number, (turn, end) in enumerate(zip(stored, ends, strict=True), 1):
        request = "\n\n".join(filter(None, (context if number == 1 else "", turn["instruction"], turn["opening"])))
        image = details["opening"]["image"] if number == 1 else None
        yield AgentCall(request, image, trace[turn["after_step"] : end], turn["answer"], end, number == len(stored))


def chat(result: Result, episode: StoredEpisode) -> Json:
    """One example in OpenAI's chat format, holding what the agent was shown and what it did. Images are left out."""
    details, steps = episode.details(), episode.lines()
    messages: list[Json] = []
    for turn in turns(details, steps):
        messages.append({"role": "user", "content": turn.request})
        messages += [message for step in turn.steps for message in _exchange(step)]
        messages.append({"role": "assistant", "content": turn.answer or NO_ANSWER})
    example: Json = {"messages": messages}
    if not steps or any(step["text"] is None for step in steps):
        example["tools"] = [{"type": "function", "function": tool} for tool in details["tools"]]
    return example | {name: getattr(result, name) for name in ("task", "seed", "trial", "outcome", "reward")}


def _exchange(step: Json) -> Iterator[Json]:
    seen = step["observation"]
    said: Json = {"role": "assistant"} | ({} if seen["ok"] else {"weight": 0})  # a refused step is not to be learned
    if step["text"] is not None:
        yield said | {"content": step["text"]}
        yield {"role": "user", "content": seen["text"]}
        return
    call_id = f"call{step['step']:05}"  # some chat templates insist on nine letters and digits
    function = {"name": step["tool"], "arguments": json.dumps(step["arguments"], ensure_ascii=False)}
    yield said | {"content": None, "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
    yield {"role": "tool", "tool_call_id": call_id, "content": seen["text"]}


def table(results: Sequence[Result]) -> str:
    """CSV, with a row for each episode."""
    rows = [_row(result) for result in results]
    own = list(_row(Result("", "", 0, 1, None, "passed", None)))
    columns = [*own, *sorted({name for row in rows for name in row} - set(own))]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def _row(result: Result) -> Json:
    names = ("suite", "task", "seed", "trial", "outcome", "reason")
    row = {name: getattr(result, name) for name in names}
    row |= {"score": int(result.passed), "steps": result.steps, "seconds": result.seconds, **vars(result.usage)}
    row |= {"reward": result.reward, "attempts": result.attempts}
    row["why"] = None if result.passed else why(result)
    row["diagnoses"] = "; ".join(dict.fromkeys(found.label for found in result.diagnoses))
    row["digest"] = result.digest
    row |= {f"tag.{name}": value for name, value in result.tags.items()}
    for name, value in result.metrics.items():
        if not isinstance(value, dict):
            row[f"metric.{name}"] = value
        elif "whole" in value:
            row |= {f"metric.{name}.{part}": value.get(part) for part in ("part", "whole")}
    return row


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes before it."""
    if value is None or isinstance(value, int | float):
        return value
    text = printable(str(value))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
