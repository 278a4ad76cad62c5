"""The text that a model is shown, and the reading of its arguments, shared by the built-in agents and adapters."""

import base64
import json

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten

OVER = "The episode is over. Call no more tools; give the answer, if one was asked for."
_MAX_QUOTED_CHARACTERS = 2000


def prompt(episode: Episode) -> str:
    """Return the earlier conversations, the instruction, the step budget and the latest observation as one message."""
    return format_prompt(episode.context, episode.instruction, episode.max_steps, episode.observation.text)


def format_prompt(context: str, instruction: str, max_steps: int, observation: str) -> str:
    """Put each part under its heading, and leave out the empty ones."""
    sections = {
        "Earlier conversations": context,
        "Task": f"{instruction}\n\nYou have {max_steps} steps. Each tool call is one.",
        "What you see": observation,
    }
    return "\n\n".join(f"# {heading}\n\n{text}" for heading, text in sections.items() if text)


def result_text(observation: Observation) -> str:
    """Return the observation's text, with a note if the episode is over, for a loop that does not look at `done`."""
    if observation.done:
        return f"{observation.text}\n\n{OVER}"
    return observation.text


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def is_optional(argument_schema: Json) -> bool:
    """Return whether a tool's argument may be left out, which our schemas say by allowing null."""
    return {"type": "null"} in argument_schema.get("anyOf", ())


def read_arguments(written: object) -> Json:
    """Parse a call's arguments as a model wrote them. Raises ValueError with a sentence for the model."""
    arguments = written
    if isinstance(written, str):
        try:
            arguments = json.loads(written.strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"The arguments are not JSON ({error}).") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, dict):
        raise ValueError("The arguments must be one JSON object.")
    return arguments


def unreadable_arguments(written: object) -> Json:
    """Return arguments that every tool refuses, so that a garbled call costs its step and shows in the trace."""
    return {"unreadable_json": shorten(str(written), _MAX_QUOTED_CHARACTERS)}
