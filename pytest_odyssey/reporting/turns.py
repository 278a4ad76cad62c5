"""Splits a stored episode into its turns, for the formats that export it as a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.runs.episodes import context_of


@dataclass(frozen=True)
class StoredTurn:
    """A turn is all that the agent does from one request to its answer.

    An episode has several if its test asked again, or if the agent was started afresh each day.
    """

    request: str
    image: str | None
    """The file name of the image that came with the request."""
    steps: Sequence[Json]
    """The lines of the trace that belong to this turn."""
    answer: str | None
    ends_after: int
    """How many steps the episode had when this turn ended."""
    is_last: bool


def split_into_turns(details: Json, trace: Sequence[Json]) -> list[StoredTurn]:
    """Return the turns of an episode, given the content of its `episode.json` and its trace."""
    records = details.get("turns") or [_only_turn(details)]
    turns = []
    for index, record in enumerate(records):
        is_first = index == 0
        is_last = index == len(records) - 1
        end = len(trace) if is_last else records[index + 1]["after_step"]
        paragraphs = [record["instruction"], record["opening"]]
        if is_first:
            paragraphs.insert(0, context_of(details))
        turn = StoredTurn(
            request="\n\n".join(paragraph for paragraph in paragraphs if paragraph),
            image=details["opening"]["image"] if is_first else None,
            steps=trace[record["after_step"] : end],
            answer=record["answer"],
            ends_after=end,
            is_last=is_last,
        )
        turns.append(turn)
    return turns


def _only_turn(details: Json) -> Json:
    """Return the record of an episode's only turn. `episode.json` lists turns only if there are several."""
    return {
        "after_step": 0,
        "instruction": details["instruction"],
        "opening": details["opening"]["text"],
        "answer": details["answer"],
    }


def tool_call_id(step: Json) -> str:
    """Return an id for the step's call, such as "call00007". Some chat templates insist on nine letters and digits."""
    return f"call{step['step']:05}"


def tool_definitions(details: Json) -> list[Json]:
    """Return the episode's tools in the form of OpenAI's `tools` parameter."""
    return [{"type": "function", "function": tool} for tool in details["tools"]]
