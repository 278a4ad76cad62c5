"""This module gives an episode the observations and the string actions of a BrowserGym environment."""

import base64
import io
import time
from typing import Any

import numpy as np
from PIL import Image

from pytest_odyssey.agents.browsergym.actions import read_calls
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.step import Call

_GREETING = "Hello. What shall I do for you in the browser?"
_IDLE_TOOLS = ("send_msg_to_user", "noop")
_MAX_IDLE_CALLS = 3
"""The episode ends after this many calls in a row that only talk or wait.

BrowserGym stops an agent once it has succeeded, so many agents never stop by themselves.
"""


class GymEpisode:
    """A BrowserGym agent plays an episode through this wrapper."""

    def __init__(self, episode: Episode, action_set: Any) -> None:
        self._episode = episode
        self._action_set = action_set
        self._goal = "\n\n".join(part for part in (episode.context, episode.instruction) if part)
        self._started = time.monotonic()
        self._last_action = ""
        self._idle_calls = 0
        """How many of the latest calls, in a row, only talked or waited."""
        self._chat: list[Json] = []
        self._add_to_chat("assistant", _GREETING)  # agents count on the goal being the second message
        self._add_to_chat("user", self._goal)

    @property
    def is_over(self) -> bool:
        return self._episode.observation.done or self._idle_calls >= _MAX_IDLE_CALLS

    def observe(self) -> dict[str, Any]:
        """Return an observation with the keys and the types of BrowserGym's."""
        page = self._episode._probe("page")  # a probe asks the environment a question, and costs no step
        screenshot = Image.open(io.BytesIO(base64.b64decode(page["screenshot"])))
        observation = self._episode.observation
        error = "" if observation.ok else observation.data.get("error", observation.text)
        return page | {
            "goal": self._goal,
            "goal_object": ({"type": "text", "text": self._goal},),
            "chat_messages": tuple(dict(message) for message in self._chat),
            "open_pages_urls": tuple(page["open_pages_urls"]),
            "open_pages_titles": tuple(page["open_pages_titles"]),
            "active_page_index": np.asarray([page["active_page_index"]]),
            "screenshot": np.array(screenshot.convert("RGB")),
            "last_action": self._last_action,
            "last_action_error": error,
            "elapsed_time": np.asarray([time.monotonic() - self._started]),
        }

    def step(self, action: object) -> None:
        """Make each call in the action as a step of the episode, until one is refused."""
        self._last_action = str(action)
        try:
            calls = read_calls(action, self._action_set, self._episode.tools)
        except ActionError as refusal:
            self._idle_calls = 0
            self._episode._forfeit(self._last_action, str(refusal))  # a refused action still costs a step
            return
        try:
            self._make_calls(calls)
        except ActionError as refusal:
            self._episode._forfeit(self._last_action, str(refusal))

    def _make_calls(self, calls: list[Call]) -> None:
        for index, call in enumerate(calls):
            if index > 0:
                self._refuse_unseen_elements(call)
            observation = self._episode.call(call.tool, **call.arguments)
            if call.tool in _IDLE_TOOLS:
                self._idle_calls += 1
            else:
                self._idle_calls = 0
            if not observation.ok:
                return
            if call.tool == "send_msg_to_user":
                self._add_to_chat("assistant", str(call.arguments["text"]))
            elif call.tool == "report_infeasible":
                self._add_to_chat("infeasible", str(call.arguments["reason"]))
            if observation.done:
                return

    def _refuse_unseen_elements(self, call: Call) -> None:
        """Raise ActionError for an element id that the agent has not been shown on the page that is open now.

        Ids start again on each page, so one that was meant for the page before would hit something at random.
        """
        for name, value in call.arguments.items():
            # BrowserGym calls an element's id its "bid", as in the parameters `bid` and `from_bid`.
            is_element_id = name.endswith("bid") and str(value).isdecimal()
            if not is_element_id:
                continue
            shown_id_count = self._episode._probe("ids")["ids"]
            if float(value) >= shown_id_count:  # `int` would raise for thousands of digits
                unseen = f"you have not seen an element [{shorten(str(value), 40)}] on the page that is open now"
                raise ActionError(f"the actions before {call.tool} were done, but {unseen}")

    def _add_to_chat(self, role: str, message: str) -> None:
        self._chat.append({"role": role, "timestamp": time.time(), "message": message})
