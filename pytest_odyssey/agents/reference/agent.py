"""The loop: ask the model, make its calls, show it what came of them."""

import json
import math
from collections.abc import Callable

from pytest_odyssey.agents.reference.briefing import form_of_reply, how_to_reply, system_prompt
from pytest_odyssey.agents.reference.conversation import Conversation
from pytest_odyssey.agents.reference.moves import UNPARSED, ParsedReply, as_text, from_tags, from_text, from_tool_calls
from pytest_odyssey.agents.reference.settings import AgentSettings, WorldPrompts
from pytest_odyssey.agents.wire.client import Client, Overflow, StaleReasoning, prepare
from pytest_odyssey.agents.wire.format import ModelReply
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten, storable

_MAX_UNUSABLE_TURNS = 5
"""In a row. A model that cannot make a call is not paid to fail for a thousand steps."""
_NO_PARSER = (
    "the server gives the model's tool calls as text: start it with the tool-call parser for this model, "
    "or pass --agent-arg mode=text"
)


class ReferenceAgent:
    def __init__(self, odyssey_timeout: float = math.inf, **arguments: str) -> None:
        self._timeout, self._arguments = odyssey_timeout, arguments

    @staticmethod
    def odyssey_prepare(odyssey_timeout: float = math.inf, **arguments: str) -> None:
        prepare(AgentSettings.read(arguments))

    def run(self, episode: Episode) -> str | None:
        world = WorldPrompts.of(episode._kinds, episode.advice)
        settings = AgentSettings.read(self._arguments, world)
        client = Client(settings, episode._record, episode.log, seconds=self._timeout)
        return Loop(episode, settings, world, client.ask).run()


class Loop:
    def __init__(
        self, episode: Episode, settings: AgentSettings, world: WorldPrompts, ask: Callable[[Json], ModelReply]
    ) -> None:
        self._episode, self._settings, self._world, self._ask_model = episode, settings, world, ask
        self._server_parses_calls = False
        self._native = settings.mode == "tools"
        tools = [{"type": "function", "function": vars(tool)} for tool in episode.tools if self._native]
        self._conversation = Conversation(episode, settings, system_prompt(settings, world, episode.tools), tools)

    def run(self) -> str | None:
        unusable, repeats, previous = 0, 0, None
        while not self._episode.observation.done:
            reply, move = self._next_move()
            if reply.refusal:
                self._episode.log(f"The model refused: {reply.refusal}")
                break
            if move.answer is not None:
                return move.answer
            self._make(reply, move)
            unusable = unusable + 1 if move.complaint else 0
            repeats, previous = repeats + 1 if move == previous else 1, move
            if unusable == _MAX_UNUSABLE_TURNS or (not move.complaint and repeats == self._settings.max_repeats):
                why = f"{unusable} unusable replies" if move.complaint else f"the same action {repeats} times"
                self._episode.log(f"Stopped after {why} in a row.")
                break
        if previous and previous.complaint == UNPARSED and not self._server_parses_calls:
            raise InfrastructureError(_NO_PARSER)
        return None

    def _next_move(self) -> tuple[ModelReply, ParsedReply]:
        aside: list[Json] = []
        for _ in range(self._settings.retries + 1):
            reply = self._ask(aside)
            self._server_parses_calls |= bool(reply.calls)
            move = self._read(reply)
            if move.answer is not None and not self._world.takes_answer:
                move = ParsedReply(complaint="The task is not over.")
            if reply.text:
                self._episode.log(reply.text)
            if reply.refusal or not move.complaint:
                break
            self._episode.log(f"The reply cannot be used. {move.complaint}")
            # As text, since some servers refuse a whole request if a call in it has broken JSON.
            written = [f"{each['function'].get('name')} {each['function'].get('arguments')}" for each in reply.calls]
            aside = [
                {"role": "assistant", "content": shorten("\n".join([reply.text, *written]).strip(), 1000) or "..."},
                {"role": "user", "content": self._correction(move)},
            ]
        return reply, move

    def _read(self, reply: ModelReply) -> ParsedReply:
        form = form_of_reply(self._settings, self._world)
        if form == "tools":
            return from_tool_calls(reply, [tool.name for tool in self._episode.tools])
        return from_tags(reply) if form == "tags" else from_text(reply)

    def _ask(self, aside: list[Json]) -> ModelReply:
        is_last_try = False
        while True:
            try:
                return self._ask_model(self._conversation.request(storable(aside)))
            except StaleReasoning:
                if not self._conversation.forget_reasoning():
                    raise
            except Overflow as overflow:
                if self._conversation.shrink():
                    continue
                if is_last_try:
                    problem = f"the model's context is too small even for the shortest prompt: {overflow}"
                    raise Overflow(problem) from None
                is_last_try = True  # a gateway may send the same request to a host with a longer context

    def _make(self, reply: ModelReply, move: ParsedReply) -> None:
        if move.action:
            seen = self._episode.act(move.action)
            kept = reply.text[: move.end] if self._settings.thoughts else f"<action>{move.action}</action>"
            self._conversation.add({"role": "assistant", "content": kept}, [self._result(seen)], [])
            return
        if not move.calls:
            self._episode.act("")  # as in the original benchmarks, an unusable reply costs its step
            said = {"role": "assistant", "content": shorten(reply.text, 1000) or "..."}
            self._conversation.add(said, [f"{self._correction(move)}\n{self._count()}"], [])
            return
        results, images = [], []
        for call in move.calls:
            seen = self._episode.call(call.tool, **call.arguments)
            if seen.done:
                return
            results.append(self._result(seen))
            images += [seen.image] if seen.image else []
        self._conversation.add(storable(self._said(reply, move)), results, images)

    def _said(self, reply: ModelReply, move: ParsedReply) -> Json:
        text = reply.text[: move.end] if self._settings.thoughts else ""
        if not self._native:
            return {"role": "assistant", "content": text or as_text(move.calls[0])}
        # What else the provider put on a call goes back with it: Gemini wants its signatures.
        sent = [
            {"type": "function"}
            | {name: value for name, value in given.items() if name != "index" and value is not None}
            | {"id": given.get("id") or f"c{self._episode.steps:05d}{index:03d}"}
            | {"function": {"name": call.tool, "arguments": json.dumps(call.arguments, ensure_ascii=False)}}
            for index, (given, call) in enumerate(zip(reply.calls, move.calls, strict=True))
        ]
        return {"role": "assistant", "content": text or None, "tool_calls": sent} | reply.reasoning

    def _result(self, seen: Observation) -> str:
        unseen = (
            "\n[An image came with this, which you cannot see.]" if seen.image and not self._settings.vision else ""
        )
        return f"{seen.text}{unseen}\n{self._count()}"

    def _correction(self, move: ParsedReply) -> str:
        return f"{move.complaint} Nothing was done. {how_to_reply(self._settings, self._world)}"

    def _count(self) -> str:
        return f"[step {self._episode.steps} of {self._episode.max_steps}]"
