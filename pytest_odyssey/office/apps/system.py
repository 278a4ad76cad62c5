"""The system tools end the episode. `system_switch_app` does nothing, and is there for agents made for OfficeBench."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.tool_context import ToolContext


def _as_answer(value: Any) -> str:
    """Accept any value as an answer, and join the items of a list with commas."""
    if isinstance(value, list):
        return ", ".join(str(item) for item in value)
    return str(value)


Answer = Annotated[str, BeforeValidator(_as_answer)]


@tool
def system_switch_app(context: ToolContext, target_app: str) -> str:
    """Never needed: every tool works at any time."""
    return "Every app is already open."


@tool
def system_finish_task(context: ToolContext, answer: Answer = "") -> Observation:
    """End the task, with the answer if one was asked for."""
    context.answer = answer
    return Observation("The task is finished.", done=True)


@tool
def system_got_stuck(context: ToolContext) -> Observation:
    """Give up."""
    context.gave_up = True
    return Observation("The task is given up.", done=True)
