"""Implements `--agent learner`, a baseline for the arena. It knows what form the hidden rules take, and infers them."""

from importlib import import_module

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_WORLD_OF_TOOL = {"toggle": "lights", "trade": "trading", "dispatch": "energy", "run": "repo"}


def learner(episode: Episode) -> None:
    """Recognise the world by its one tool, and let that world's learner play the episode."""
    world = _WORLD_OF_TOOL.get(episode.tools[0].name)
    if world is None:
        raise ValueError(f"the learner plays only the arena, and {episode.task_id} is no task of it")
    # Only the one that is needed is imported, since two of them load NumPy.
    world_learner = import_module(f"pytest_odyssey.arena.{world}.learner")
    world_learner.learn(episode, Draw("learner", episode.trial))
