"""This module reads a stored trace back into pages and actions, from which `odyssey export` makes training examples."""

from collections.abc import Iterator, Sequence

from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.work.actions import parameters_of
from pytest_odyssey.work.browser.tree import HTML_HEADING
from pytest_odyssey.work.tools import TOOLS

_PARAMETERS = {tool.name: parameters_of(tool) for tool in TOOLS}
_TOOLS_THAT_TAKE_NUMBERS = ("scroll", "tab_focus")


def moves(details: Json, trace: Sequence[Json]) -> Iterator[Json]:
    """Yield each action of an episode, with the page that the agent saw before it.

    `details` has the episode's opening observation and its answer, and `trace` has an entry for each step. An episode
    that was not played in our browser yields nothing.
    """
    if not _shows_a_page(details["opening"]):
        return
    page = _page_in(details["opening"], step=0)
    last_action = ""
    last_error = ""
    for entry in _with_returned_answer(trace, details["answer"]):
        observation = entry["observation"]
        action = _action_text(entry)
        yield {
            "step": entry["step"],
            **page,
            "last_action": last_action,
            "last_action_error": last_error,
            "action": action,
            "tool": entry["tool"],
            "arguments": entry["arguments"],
            "ok": observation["ok"],
        }
        last_action = action
        last_error = observation["data"].get("error", observation["text"])
        if _shows_a_page(observation):  # a call that never reached the browser leaves the page as it was
            page = _page_in(observation, entry["step"])


def _with_returned_answer(trace: Sequence[Json], answer: str | None) -> Sequence[Json]:
    """Return the trace with a last step that sends the answer, since a returned answer is graded as a message."""
    if not answer or not answer.strip():
        return trace
    if trace and trace[-1]["tool"] == "report_infeasible":  # no step can follow that
        return trace
    messages = [entry["arguments"].get("text") for entry in trace if entry["tool"] == "send_msg_to_user"]
    if messages and messages[-1] == answer:
        return trace
    sending = {
        "step": len(trace) + 1,
        "tool": "send_msg_to_user",
        "arguments": {"text": answer},
        "text": None,
        "observation": Observation("").to_json(),
    }
    return [*trace, sending]


def _shows_a_page(observation: Json) -> bool:
    return all(key in observation["data"] for key in ("url", "tabs", "error"))


def _page_in(observation: Json, step: int) -> Json:
    """Split an observation into its parts. `screenshot` is the number of the step whose picture shows the page."""
    data = observation["data"]
    text = observation["text"].removeprefix(f"Error: {data['error']}\n")
    _header, _, rest = text.partition("\n\n")
    tree, _, html = rest.partition("\n\n")
    return {
        "url": data["url"],
        "tabs": data["tabs"],
        "active_tab": data["active_tab"],
        "focused": data["focused"],
        "tree": tree,
        "html": html.removeprefix(HTML_HEADING) if html else None,
        "screenshot": step if observation["image"] else None,
    }


def _action_text(entry: Json) -> str:
    """Write a step's call as BrowserGym's examples do: required arguments by position, and the rest by name."""
    tool = entry["tool"]
    if not tool:  # the agent's text could not be read as a call
        return entry["text"] or ""
    by_name = {name: value for name, value in entry["arguments"].items() if value is not None}
    arguments = []
    for parameter in _PARAMETERS.get(tool, ()):
        is_required = parameter.default is parameter.empty
        if not is_required or parameter.name not in by_name:
            break
        value = by_name.pop(parameter.name)
        if type(value) in (int, float) and tool not in _TOOLS_THAT_TAKE_NUMBERS:
            value = str(value)  # we accept click(12), but BrowserGym does not
        arguments.append(repr(value))
    arguments += [f"{name}={value!r}" for name, value in by_name.items()]
    return f"{tool}({', '.join(arguments)})"
