"""A history is the chat that came before a task. Facts that the task needs are hidden in it."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_odyssey.core.plain_data import Json, clean_fields


@dataclass(frozen=True)
class Turn:
    """A turn is one message of a chat."""

    speaker: str
    text: str

    def __post_init__(self) -> None:
        clean_fields(self, "speaker", "text")

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}"


@dataclass(frozen=True)
class Session:
    """A session is one day's chat. The date is written YYYY-MM-DD."""

    date: str
    turns: tuple[Turn, ...]

    def __str__(self) -> str:
        return "\n".join([f"[Chat on {self.date}]", *map(str, self.turns)])

    @classmethod
    def from_json(cls, data: Json) -> "Session":
        return cls(str(data["date"]), tuple(Turn(turn["speaker"], turn["text"]) for turn in data["turns"]))


@dataclass(frozen=True)
class Fact:
    """A fact is something said in the history that bears on the task. An agent never sees which turns these are."""

    text: str
    values: tuple[str, ...] = ()
    """The names, numbers and other words that carry it, as the turn spells them."""
    session: int | None = None
    """The index of the session in which it is said, from 0."""
    turn: int | None = None
    """The index of the turn in that session, from 0."""
    superseded: bool = False
    """Whether a later turn changes or withdraws it, so that the task does not need it."""
    needs: tuple["Fact", ...] = ()
    """Other turns that are needed to understand it, such as the one that tells which trip "that trip" is."""
    meaning: str = ""
    """The fact in words that stand alone, where `text` does not."""


def transcript(history: Iterable[Session]) -> str:
    """Write the history as text for a prompt."""
    return "\n\n".join(map(str, history))


def count_tokens(text: str) -> int:
    """Count a token for every four characters, rounding up.

    That is near what common tokenizers give for English, and it is the same for every model.
    """
    return (len(text) + 3) // 4
