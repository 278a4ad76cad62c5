"""An episode with the face of BrowserGym's environment."""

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
_SAID = {"send_msg_to_user": ("assistant", "text"), "report_infeasible": ("infeasible", "reason")}
_IDLE = ("send_msg_to_user", "noop")
_MOST_IDLE = 3


class Gym:
    def __init__(self, episode: Episode, action_set: Any) -> None:
        self._episode = episode
        self._action_set = action_set
        self._goal = "\n\n".join(filter(None, (episode.context, episode.instruction)))
        self._started = time.monotonic()
        self._last_action = ""
        self._idle = 0
        self._chat: list[Json] = []
        self._say("assistant", _GREETING)  # agents count on the goal being the second message
        self._say("user", self._goal)

    @property
    def is_over(self) -> bool:
        """BrowserGym stops an agent when it has succeeded, so many never stop by themselves: they talk and wait."""
        return self._episode.observation.done or self._idle >= _MOST_IDLE

    def observe(self) -> dict[str, Any]:
        page, seen = self._episode._probe("page"), self._episode.observation
        return page | {
            "goal": self._goal,
            "goal_object": ({"type": "text", "text": self._goal},),
            "chat_messages": tuple(map(dict, self._chat)),
            "open_pages_urls": tuple(page["open_pages_urls"]),
            "open_pages_titles": tuple(page["open_pages_titles"]),
            "active_page_index": np.asarray([page["active_page_index"]]),
            "screenshot": np.array(Image.open(io.BytesIO(base64.b64decode(page["screenshot"]))).convert("RGB")),
            "last_action": self._last_action,
            "last_action_error": "" if seen.ok else seen.data.get("error", seen.text),
            "elapsed_time": np.asarray([time.monotonic() - self._started]),
        }

    def step(self, action: object) -> None:
        """Each call in the action is a step of the episode. The first that is refused is the last."""
        self._last_action, idle, self._idle = str(action), self._idle, 0
        try:
            for number, call in enumerate(read_calls(action, self._action_set, self._episode.tools)):
                if number:
                    self._refuse_unseen(call)
                seen = self._episode.call(call.tool, **call.arguments)
                self._idle = idle = idle + 1 if call.tool in _IDLE else 0
                if seen.ok and call.tool in _SAID:
                    role, argument = _SAID[call.tool]
                    self._say(role, str(call.arguments[argument]))
                if seen.done or not seen.ok:
                    return
        except ActionError as refusal:
            self._episode._forfeit(self._last_action, str(refusal))

    def _refuse_unseen(self, call: Call) -> None:
        """Ids start again on each page, so one that was meant for the page before would hit something at random."""
        for name, bid in call.arguments.items():
            is_id = name.endswith("bid") and str(bid).isdecimal()
            if is_id and float(bid) >= self._episode._probe("ids")["ids"]:
                unseen = f"you have not seen an element [{shorten(str(bid), 40)}] on the page that is open now"
                raise ActionError(f"the actions before {call.tool} were done, but {unseen}")

    def _say(self, role: str, message: str) -> None:
        self._chat.append({"role": role, "timestamp": time.time(), "message": message})
