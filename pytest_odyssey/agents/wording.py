"""What passes between an episode and a model, as text. Every built-in agent and adapter words it alike."""

import base64
import json

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten

OVER = "The episode is over. Call no more tools; give the answer, if one was asked for."


def prompt(episode: Episode) -> str:
    """The history, the instruction, the step budget and the latest observation, as one message."""
    return laid_out(episode.context, episode.instruction, episode.max_steps, episode.observation.text)


def laid_out(context: str, instruction: str, max_steps: int, observation: str) -> str:
    parts = {
        "Earlier conversations": context,
        "Task": f"{instruction}\n\nYou have {max_steps} steps. Each tool call is one.",
        "What you see": observation,
    }
    return "\n\n".join(f"# {heading}\n\n{text}" for heading, text in parts.items() if text)


def told(seen: Observation) -> str:
    """For a model whose loop does not look at `done`."""
    return f"{seen.text}\n\n{OVER}" if seen.done else seen.text


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def read_arguments(written: object) -> Json:
    """A call's arguments as a model wrote them. Raises ValueError with a sentence for the model."""
    try:
        arguments = json.loads(written.strip() or "{}", strict=False) if isinstance(written, str) else written
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The arguments are not JSON ({error}).") from None
    if not isinstance(arguments, dict | None):
        raise ValueError("The arguments must be one JSON object.")
    return arguments or {}


def unreadable(written: object) -> Json:
    """Arguments that every tool refuses, so that a garbled call costs its step and shows in the trace."""
    return {"unreadable_json": shorten(str(written), 2000)}
