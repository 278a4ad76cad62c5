"""`--agent random` calls tools at random. Its score is the floor that any other should be read against."""

import re

from pytest_odyssey.agents.random_values import RandomValues
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

# A word, a number, a path or an address of up to 80 characters: "data/q3.xlsx", "ann@example.com".
_WORD = re.compile(r"\w(?:[\w./@=-]{0,78}\w)?")


def random_calls(episode: Episode) -> None:
    """Call any tool, with arguments that fit its schema, until the episode ends.

    Text is drawn from what the agent has been shown, so that a call can name a file or an element that exists.
    """
    episode_draw = Draw("random", episode.task_id, episode.trial)
    opening_words = _WORD.findall(f"{episode.instruction} {episode.observation.text}")
    while episode.tools and not episode.observation.done:
        # Each step has a random stream of its own, so that what one observation holds cannot shift the later choices.
        draw = episode_draw.fork(episode.steps)
        tool = draw.choice(episode.tools)
        words = opening_words + _WORD.findall(episode.observation.text)
        distinct_words = list(dict.fromkeys(words))
        arguments = RandomValues(draw, distinct_words).fitting(tool.parameters)
        episode.call(tool.name, **arguments)
