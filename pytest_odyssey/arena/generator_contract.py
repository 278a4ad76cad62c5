"""Defines what a world's generator is given, and what it gives back.

A generator is a function `draft(level, draws)`. It draws one candidate instance, called a draft, and screens it: the
oracle, which knows the hidden rules, must pass it, and no cheat, which takes a shortcut, may. It returns a
`ProvedInstance`, or raises `BadInstance` and is called again with other draws.
"""

from typing import NamedTuple

from pytest_odyssey.arena.schemas import ArenaInstance
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json


class Draws(NamedTuple):
    """These are the random streams from which one draft is made."""

    rules: Draw
    """Draws what the agent must learn. Every trial of a task gets the same stream."""
    news: Draw
    """Draws what happens from day to day, noise included. Each trial gets its own stream."""
    trial: int
    """The number of the trial, from 1."""


class ProvedInstance(NamedTuple):
    """This is a draft that has been proved solvable, and that no cheat passes."""

    written: Json
    """The instance as it would stand in a file."""
    instance: ArenaInstance
    """The same, parsed."""


class BadInstance(Exception):
    """The draft failed its screening. The message completes the sentence "It was rejected because ..."."""
