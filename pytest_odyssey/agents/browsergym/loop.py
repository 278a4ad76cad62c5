"""This module runs a BrowserGym agent as BrowserGym's own experiment loop does.

The user may also name a factory: an object whose `make_agent` builds a new agent for each episode.
"""

import atexit
import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pytest_odyssey.agents.browsergym.gym import GymEpisode
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import OdysseyError


def adapt(definition: Any, name: str, keywords: Mapping[str, Any]) -> Callable[[Episode], None]:
    """Return a function of the episode for a class or an instance of BrowserGym's `Agent` or `AbstractAgentArgs`."""

    def instantiate() -> Any:
        return definition(**keywords) if inspect.isclass(definition) else definition

    # This waits for the first episode: `prepare` may start a model's server, which no import or fork should do.
    @cache
    def prepared_factory() -> Any:
        factory = instantiate()
        if hasattr(factory, "prepare"):
            factory.prepare()
        if hasattr(factory, "close"):
            atexit.register(factory.close)
        return factory

    def run(episode: Episode) -> None:
        has_browser = any(tool.name == "send_msg_to_user" for tool in episode.tools)
        if not has_browser:
            raise OdysseyError(
                f"{name} is a BrowserGym agent, and {episode.task_id} has no browser: "
                "select only the service desk's tasks, such as task_suites/work_l1"
            )
        is_factory = not hasattr(definition, "get_action")
        agent = prepared_factory().make_agent() if is_factory else instantiate()
        _check_agent(agent, name)
        is_reused = agent is definition
        if is_reused and hasattr(agent, "reset"):
            agent.reset()
        _play(agent, episode)

    return run


def _check_agent(agent: Any, name: str) -> None:
    if not hasattr(agent, "get_action"):
        raise OdysseyError(f"{name}.make_agent() gave a {type(agent).__name__}, which has no `get_action`")
    action_set = getattr(agent, "action_set", None)
    if not hasattr(action_set, "to_python_code"):
        raise OdysseyError(f"{name} needs an `action_set`, such as a HighLevelActionSet, or else `run(self, episode)`")
    if any(base.__name__ == "PythonActionSet" for base in type(action_set).__mro__):
        raise OdysseyError(f"{name} acts by Playwright code, which is never run here: give it a HighLevelActionSet")


def _play(agent: Any, episode: Episode) -> None:
    gym = GymEpisode(episode, agent.action_set)
    preprocess = getattr(agent, "obs_preprocessor", None)
    while not gym.is_over:
        observation = gym.observe()
        if preprocess:
            observation = preprocess(observation)
        reply = agent.get_action(observation)
        if reply is None:
            return
        if not isinstance(reply, tuple | list) or len(reply) != 2:
            raise TypeError(f"get_action must return (action, info), and it returned a {type(reply).__name__}")
        action, info = reply
        _record_info(info or {}, episode)
        if action is None:
            return
        gym.step(action)


def _record_info(info: Any, episode: Episode) -> None:
    """Record the thoughts and the usage in an `AgentInfo` or a dict. Figures have AgentLab's names, or OpenAI's."""
    if thought := info.get("think"):
        episode.log(thought)
    stats = info.get("stats") or {}
    input_tokens = stats.get("input_tokens", stats.get("prompt_tokens"))
    output_tokens = stats.get("output_tokens", stats.get("completion_tokens"))
    cost = stats.get("cost") or None  # AgentLab says 0 for a model whose price it does not know
    if input_tokens or output_tokens or cost:
        episode.add_usage(input_tokens, output_tokens, cost)
