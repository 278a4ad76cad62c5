"""Estimates what an episode will take by playing the task's oracle, a scripted solution that needs no model.

It builds the requests that the built-in reference agent would send to make the oracle's steps, and counts their tokens.
The low figure assumes an efficient model, and the high figure a wordy one that needs more steps.
"""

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
from pytest_odyssey.estimating.estimate import Estimate, Range
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import open_episode

_TOKENS_PER_IMAGE = 1000
_STEPS_PER_ORACLE_STEP = 3
"""A model that has to look around makes this many steps for each of the oracle's, and `_EXTRA_STEPS` more."""
_EXTRA_STEPS = 2


@dataclass(frozen=True)
class _ModelProfile:
    """This is what is assumed of the model at one end of the range."""

    steps_per_call: int
    characters_per_token: float
    output_tokens_per_call: int
    seconds_per_call: float


_EFFICIENT = _ModelProfile(steps_per_call=3, characters_per_token=5, output_tokens_per_call=50, seconds_per_call=1)
_WORDY = _ModelProfile(steps_per_call=1, characters_per_token=3, output_tokens_per_call=1500, seconds_per_call=20)


def from_oracle(task: Task, options: Options, arguments: dict[str, str] | None, price: Price | None) -> Estimate | None:
    """Estimate one episode of the task. None if it has no oracle, as with a hand-written test.

    `arguments` are those of the reference agent, or None if the agent is another.
    """
    attempt = _play_oracle(task, options)
    if attempt is None:
        return None
    briefing = attempt.briefing
    prompts = WorldPrompts.of(briefing.kinds, briefing.advice)
    settings = AgentSettings.read(arguments or {"model": "any"}, prompts)

    oracle_steps = attempt.server.steps
    if prompts.takes_answer:
        most_steps = min(len(oracle_steps) * _STEPS_PER_ORACLE_STEP + _EXTRA_STEPS, briefing.max_steps)
    else:
        # No answer ends such an episode. The oracle knows the world's hidden rules, but a model may use up its budget.
        most_steps = briefing.max_steps
    repeated_steps = list(islice(cycle(oracle_steps), most_steps))

    low, fewest_calls = _simulate_calls(attempt, settings, prompts, oracle_steps, _EFFICIENT)
    high, most_calls = _simulate_calls(attempt, settings, prompts, repeated_steps, _WORDY)
    if arguments is None:  # another agent may not use the provider's cache
        high = Usage(high.input_tokens, high.output_tokens)

    oracle_seconds = oracle_steps[-1].seconds if oracle_steps else 0.0
    fastest = oracle_seconds + fewest_calls * _EFFICIENT.seconds_per_call
    slowest = oracle_seconds * most_steps / max(len(oracle_steps), 1) + most_calls * _WORDY.seconds_per_call
    timeout = options.agent_timeout * briefing.days
    return Estimate(
        episodes=1,
        input_tokens=Range(low.input_tokens, high.input_tokens),
        output_tokens=Range(low.output_tokens, high.output_tokens),
        cost=Range(low.priced(price).cost or 0, high.priced(price).cost or 0) if price else None,
        seconds=Range(min(fastest, timeout), min(slowest, timeout)),
    )


def memory_is_paid_for(options: Options) -> bool:
    """Say whether the memory, which picks what the agent sees of earlier chats, may call a paid model."""
    # A name with a colon is a model, as in openai:MODEL, or the user's own code, as in module:Memory.
    return any(":" in name for name in (options.memory, options.embedder, options.summarizer))


def _play_oracle(task: Task, options: Options) -> Attempt | None:
    try:
        spec = task.build()
    except OdysseyError:  # a hand-written test has no specification until it runs
        return None
    if "oracle" not in spec.privileged:
        return None
    # A learner finds the task's hidden rules by reading, as a model must, and that is most of the bill. The plain
    # oracle knows them already, and reads nothing.
    oracle = "oracle:learner" if "oracle:learner" in spec.privileged else "oracle"
    memory = Recollection.whole if memory_is_paid_for(options) else catalog.find_memory(options)
    with open_episode(task, options, memory=memory, spec=spec) as attempt:
        attempt.server.records_views = False  # no report needs pictures of these steps
        try:
            attempt.play(Privileged(oracle))
        except NotApplicable:
            return None
    return attempt


def _simulate_calls(
    attempt: Attempt, settings: AgentSettings, prompts: WorldPrompts, steps: Sequence[Step], model: _ModelProfile
) -> tuple[Usage, int]:
    """Return the usage and the number of the model calls with which the reference agent would make these steps."""
    episode = Episode(attempt.briefing, attempt.server)
    episode.close()  # or the conversation would log to it whenever it trims itself
    tools = [vars(tool) for tool in episode.tools] if settings.mode == "tools" else []
    conversation = Conversation(episode, settings, system_prompt(settings, prompts, episode.tools), tools)
    tools_message = {"content": json.dumps(tools)}

    meter = _UsageMeter(model)
    meter.add_call([tools_message, *conversation.request()["messages"]])
    for start in range(0, len(steps), model.steps_per_call):
        batch = steps[start : start + model.steps_per_call]
        reply = {"role": "assistant", "tool_calls": [_as_tool_call(step) for step in batch]}
        texts = [step.observation.text for step in batch]
        images = [step.observation.image for step in batch if step.observation.image]
        conversation.add(reply, texts, images)
        meter.add_call([tools_message, *conversation.request()["messages"]])
    return meter.usage, meter.calls


def _as_tool_call(step: Step) -> Json:
    return {"id": f"call_{step.number}", "function": vars(step.call) if step.call else step.text}


class _UsageMeter:
    """This adds up the tokens of successive requests. What a request repeats of the last one counts as cached."""

    def __init__(self, model: _ModelProfile) -> None:
        self.usage = Usage()
        self.calls = 0
        self._model = model
        self._last_messages: Sequence[Json] = []
        self._last_token_counts: list[int] = []

    def add_call(self, messages: Sequence[Json]) -> None:
        repeated = 0
        for message, last_message in zip(messages, self._last_messages, strict=False):
            if message != last_message:
                break
            repeated += 1
        cached_counts = self._last_token_counts[:repeated]
        new_counts = [self._count_tokens(message) for message in messages[repeated:]]

        self.calls += 1
        self.usage += Usage(
            input_tokens=sum(cached_counts) + sum(new_counts),
            output_tokens=self._model.output_tokens_per_call,
            cached_tokens=sum(cached_counts),
            cache_write_tokens=sum(new_counts),
        )
        self._last_messages = messages
        self._last_token_counts = cached_counts + new_counts

    def _count_tokens(self, message: Json) -> int:
        content = message.get("content") or json.dumps(message.get("tool_calls"))
        if isinstance(content, str):
            return round(len(content) / self._model.characters_per_token)
        text_part, *image_parts = content
        return round(len(text_part["text"]) / self._model.characters_per_token) + _TOKENS_PER_IMAGE * len(image_parts)
