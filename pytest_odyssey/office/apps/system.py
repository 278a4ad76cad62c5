from typing import Annotated, Any

from pydantic import BeforeValidator

from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.tool_context import ToolContext


def _as_answer(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


Answer = Annotated[str, BeforeValidator(_as_answer)]


@tool
def system_switch_app(desk: ToolContext, target_app: str) -> str:
    """Never needed: every tool works at any time."""
    return "Every app is already open."


@tool
def system_finish_task(desk: ToolContext, answer: Answer = "") -> Observation:
    """End the task, with the answer if one was asked for."""
    desk.answer = answer
    return Observation("The task is finished.", done=True)


@tool
def system_got_stuck(desk: ToolContext) -> Observation:
    """Give up."""
    desk.gave_up = True
    return Observation("The task is given up.", done=True)
