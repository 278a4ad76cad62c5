"""What a world's generator is given, and what it gives back."""

from typing import NamedTuple

from pytest_odyssey.arena.schemas import ArenaInstance
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json


class Draws(NamedTuple):
    """The random streams from which one draft is made."""

    rules: Draw
    """For what the agent must learn. It is the same stream in every trial of a task."""
    news: Draw
    """For what happens from day to day, noise included. Each trial has its own."""
    trial: int


class ProvedInstance(NamedTuple):
    """An instance that has been proved solvable, and that no cheat passes."""

    written: Json
    instance: ArenaInstance


class BadInstance(Exception):
    """These draws make no good instance. The message says why."""
