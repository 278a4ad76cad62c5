"""An estimate from a task's oracle: the prompts that the reference agent would send on the oracle's way through it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from pytest_odyssey import catalog
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.agents.reference.briefing import system_prompt
from pytest_odyssey.agents.reference.conversation import Conversation
from pytest_odyssey.agents.reference.settings import AgentSettings, WorldPrompts
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import Price, Usage
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Task
from pytest_odyssey.estimating.spread import Estimate, Range
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import open_episode

_IMAGE_TOKENS = 1000
_WANDERING = 3
"""A model that has to look around makes this many steps for each of the oracle's."""


@dataclass(frozen=True)
class _Pace:
    """What is assumed of the model at one end of the range."""

    steps_per_call: int
    characters_per_token: float
    output_per_call: int
    seconds_per_call: float


_BRISK = _Pace(steps_per_call=3, characters_per_token=5, output_per_call=50, seconds_per_call=1)
_SLOW = _Pace(steps_per_call=1, characters_per_token=3, output_per_call=1500, seconds_per_call=20)


def from_oracle(task: Task, options: Options, arguments: dict[str, str] | None, price: Price | None) -> Estimate | None:
    """`arguments` are the reference agent's. Another agent may not use the cache, so its high figure does without.

    None if the task has no oracle, as a hand-written test has not.
    """
    attempt = _played(task, options)
    if attempt is None:
        return None
    steps, budget = attempt.server.steps, attempt.briefing.max_steps
    world = WorldPrompts.of(attempt.briefing.kinds, attempt.briefing.advice)
    settings = AgentSettings.read(arguments or {"model": "any"}, world)
    # Where rules are hidden the oracle knows them, and a model may well use up its budget.
    most = min(len(steps) * _WANDERING + 2, budget) if world.takes_answer else budget
    longest = list(islice(cycle(steps), most))
    low, few_calls = _usage(attempt, settings, world, steps, _BRISK)
    high, many_calls = _usage(attempt, settings, world, longest, _SLOW)
    if arguments is None:
        high = Usage(high.input_tokens, high.output_tokens)
    cost = Range(low.priced(price).cost or 0, high.priced(price).cost or 0) if price else None
    acting = steps[-1].seconds if steps else 0.0
    fastest = acting + few_calls * _BRISK.seconds_per_call
    slowest = acting * most / max(len(steps), 1) + many_calls * _SLOW.seconds_per_call
    timeout = options.agent_timeout * attempt.briefing.days
    seconds = Range(min(fastest, timeout), min(slowest, timeout))
    tokens = Range(low.input_tokens, high.input_tokens), Range(low.output_tokens, high.output_tokens)
    return Estimate(1, *tokens, cost, seconds)


def _played(task: Task, options: Options) -> Attempt | None:
    try:
        spec = task.build()
    except OdysseyError:  # a hand-written test has no specification until it runs
        return None
    if "oracle" not in spec.privileged:
        return None
    memory = Recollection.whole if memory_is_paid_for(options) else catalog.find_memory(options)
    with open_episode(task, options, memory=memory, spec=spec) as attempt:
        attempt.server.draws = False
        # Where a task has a learner, its oracle reads nothing, and the reading is most of the bill.
        player = "oracle:learner" if "oracle:learner" in spec.privileged else "oracle"
        try:
            attempt.play(Privileged(player))
        except NotApplicable:
            return None
    return attempt


def memory_is_paid_for(options: Options) -> bool:
    """Whether recalling may call a model, which an estimate must not do. The user's own memory may."""
    return any(":" in name for name in (options.memory, options.embedder, options.summarizer))


def _usage(
    attempt: Attempt, settings: AgentSettings, world: WorldPrompts, steps: Sequence[Step], pace: _Pace
) -> tuple[Usage, int]:
    """With the number of model calls. What a request repeats of the one before it is taken to be cached."""
    episode = Episode(attempt.briefing, attempt.server)
    episode.close()  # the conversation would log its trimming
    tools = [vars(tool) for tool in episode.tools if settings.mode == "tools"]
    conversation = Conversation(episode, settings, system_prompt(settings, world, episode.tools), tools)
    turns = [steps[start : start + pace.steps_per_call] for start in range(0, len(steps), pace.steps_per_call)]
    total = Usage()
    before: list[Json] = []
    sizes: list[int] = []
    for turn in [[], *turns]:
        if turn:
            said = {"role": "assistant", "tool_calls": [_as_call(step) for step in turn]}
            images = [step.observation.image for step in turn if step.observation.image]
            conversation.add(said, [step.observation.text for step in turn], images)
        parts = [{"content": json.dumps(tools)}, *conversation.request()["messages"]]
        kept = 0
        while kept < min(len(parts), len(before)) and parts[kept] == before[kept]:
            kept += 1
        sizes[kept:] = [_tokens(part, pace) for part in parts[kept:]]
        before = parts
        total += Usage(sum(sizes), pace.output_per_call, None, sum(sizes[:kept]), sum(sizes[kept:]))
    return total, len(turns) + 1


def _as_call(step: Step) -> Json:
    return {"id": f"call_{step.number}", "function": vars(step.call) if step.call else step.text}


def _tokens(message: Json, pace: _Pace) -> int:
    content = message.get("content") or json.dumps(message.get("tool_calls"))
    if isinstance(content, str):
        return round(len(content) / pace.characters_per_token)
    text, *images = content
    return round(len(text["text"]) / pace.characters_per_token) + _IMAGE_TOKENS * len(images)
