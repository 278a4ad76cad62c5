"""How a page is written as an observation, and how a stored trace is read back into pages and actions."""

import inspect
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.work.tools import TOOLS

if TYPE_CHECKING:
    from pytest_odyssey.work.browser.window import Sight

_HTML = "HTML:\n"
_ARGUMENTS = {tool.name: list(inspect.signature(tool.function).parameters.values())[1:] for tool in TOOLS}


def observation(sight: "Sight", error: str) -> Observation:
    title, url = sight.tabs[sight.active]
    tabs = [f"{index} {title!r}{' (active)' * (index == sight.active)}" for index, (title, _) in enumerate(sight.tabs)]
    lines = [f"Error: {error}"] if error else []
    lines += [
        f"URL: {url}",
        f"Tabs: {', '.join(tabs)}",
        f"Focused: {f'[{sight.focused}]' if sight.focused else 'none'}",
    ]
    parts = ["\n".join(lines), sight.tree, *([_HTML + sight.html] if sight.html else [])]
    data = {
        "url": url,
        "title": title,
        "tabs": [title for title, _ in sight.tabs],
        "active_tab": sight.active,
        "focused": sight.focused,
        "error": error,
    }
    return Observation("\n\n".join(parts), ok=not error, image=sight.image, data=data)


def moves(details: Json, trace: Sequence[Json]) -> Iterator[Json]:
    """Each action with the page before it. `screenshot` is the number of the step that returned the picture.

    There are none if the episode was not played in our browser. An answer that was returned and not sent counts as
    a last message, so it is one here.
    """
    if not _is_page(details["opening"]):
        return
    said = [line["arguments"].get("text") for line in trace if line["tool"] == "send_msg_to_user"]
    answer, gave_up = details["answer"], any(line["tool"] == "report_infeasible" for line in trace[-1:])
    if answer and answer.strip() and said[-1:] != [answer] and not gave_up:
        call = {"tool": "send_msg_to_user", "arguments": {"text": answer}, "text": None}
        trace = [*trace, call | {"step": len(trace) + 1, "observation": Observation("").to_json()}]
    page, last_action, error = _page(details["opening"], 0), "", ""
    for line in trace:
        seen = line["observation"]
        action = _written(line["tool"], line["arguments"]) if line["tool"] else line["text"] or ""
        made = {"action": action, "tool": line["tool"], "arguments": line["arguments"], "ok": seen["ok"]}
        yield {"step": line["step"], **page, "last_action": last_action, "last_action_error": error, **made}
        last_action, error = action, seen["data"].get("error", seen["text"])
        if _is_page(seen):  # a call that never reached the browser shows no page, and leaves it as it was
            page = _page(seen, line["step"])


def _is_page(seen: Json) -> bool:
    return {"url", "tabs", "error"} <= set(seen["data"])


def _page(seen: Json, step: int) -> Json:
    data = seen["data"]
    _, tree, *html = seen["text"].removeprefix(f"Error: {data['error']}\n").split("\n\n", 2)
    return {name: data[name] for name in ("url", "tabs", "active_tab", "focused")} | {
        "tree": tree,
        "html": html[0].removeprefix(_HTML) if html else None,
        "screenshot": step if seen["image"] else None,
    }


def _written(tool: str, arguments: Json) -> str:
    """As BrowserGym's own examples are: what is required by position, and the rest by name."""
    named = {name: value for name, value in arguments.items() if value is not None}
    positional = []
    for argument in _ARGUMENTS.get(tool, ()):
        if argument.default is not argument.empty or argument.name not in named:
            break
        value = named.pop(argument.name)
        is_text = tool not in ("scroll", "tab_focus") and type(value) in (int, float)  # BrowserGym refuses click(12)
        positional.append(repr(str(value) if is_text else value))
    return f"{tool}({', '.join([*positional, *(f'{name}={value!r}' for name, value in named.items())])})"
