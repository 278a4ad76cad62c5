"""The chat that came before a task, and the facts hidden in it."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_odyssey.core.plain_data import Json, clean_fields


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str

    def __post_init__(self) -> None:
        clean_fields(self, "speaker", "text")

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}"


@dataclass(frozen=True)
class Session:
    """One day's chat. The date is written YYYY-MM-DD."""

    date: str
    turns: tuple[Turn, ...]

    def __str__(self) -> str:
        return "\n".join([f"[Chat on {self.date}]", *map(str, self.turns)])

    @classmethod
    def from_json(cls, data: Json) -> "Session":
        return cls(str(data["date"]), tuple(Turn(turn["speaker"], turn["text"]) for turn in data["turns"]))


@dataclass(frozen=True)
class Fact:
    """Something said in the history that bears on the task. An agent never sees which turns these are."""

    text: str
    values: tuple[str, ...] = ()
    """The names, numbers and other words that carry it, as the turn spells them."""
    session: int | None = None
    turn: int | None = None
    """With `session`, where it is said; both count from 0."""
    superseded: bool = False
    """A later turn changes or withdraws it, so the task does not need it."""
    needs: tuple["Fact", ...] = ()
    """The other turns without which it says too little, such as the one that tells which trip "that trip" is."""
    meaning: str = ""
    """The fact in words that stand alone, where `text` does not."""


def transcript(history: Iterable[Session]) -> str:
    return "\n\n".join(map(str, history))


def count_tokens(text: str) -> int:
    """Tokens at four characters each: near what common tokenizers give for English, and the same for every model."""
    return (len(text) + 3) // 4
