"""This module limits a framework's model calls, so that the episode's step budget is what ends its loop."""

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver


def max_model_calls(episode: Episode) -> int:
    """Return a value for the framework's own limit. It leaves room for turns spent on the agent's own tools."""
    return 4 * episode.max_steps + 10


class ModelCallGate:
    """This keeps a framework from paying for model calls after the episode has ended.

    It lets one call through after the last step, since the model's answer still counts.
    """

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._is_closed = False

    def before_model_call(self) -> None:
        """Raise EpisodeOver if the model must not be called."""
        if self._is_closed:
            raise EpisodeOver("the episode is over, and the model has had its turn to answer")
        self._is_closed = self._episode.observation.done

    def close(self) -> None:
        """Allow no more calls. This is for when a tool raises EpisodeOver, which the framework might swallow."""
        self._is_closed = True
