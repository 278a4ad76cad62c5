"""This is the reference agent's loop: it asks the model, makes the model's calls, and shows it the observations.

A move is what one reply asks for: tool calls, an action written as text, or an end with an answer. A move has a
`complaint` if the reply is unusable.
"""

import json
import math
from collections.abc import Callable

from pytest_odyssey.agents.reference import moves
from pytest_odyssey.agents.reference.briefing import how_to_reply, reply_form, system_prompt
from pytest_odyssey.agents.reference.conversation import Conversation
from pytest_odyssey.agents.reference.moves import Move
from pytest_odyssey.agents.reference.settings import AgentSettings, WorldPrompts
from pytest_odyssey.agents.wire.client import Client, Overflow, StaleReasoning, prepare
from pytest_odyssey.agents.wire.format import ModelReply
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten, storable

_MAX_UNUSABLE_IN_A_ROW = 5
"""The agent stops after this many unusable replies, so as not to pay for a model that cannot make a call."""
_MAX_QUOTED_CHARACTERS = 1000
"""How much of an unusable reply is shown to the model again."""
_NO_PARSER = (
    "the server gives the model's tool calls as text: start it with the tool-call parser for this model, "
    "or pass --agent-arg mode=text"
)


class ReferenceAgent:
    """This agent plays with a model on a server. Its arguments are the fields of `AgentSettings`, as text."""

    def __init__(self, odyssey_timeout: float = math.inf, **arguments: str) -> None:
        self._timeout = odyssey_timeout
        self._arguments = arguments

    @staticmethod
    def odyssey_prepare(odyssey_timeout: float = math.inf, **arguments: str) -> None:
        """Refuse wrong arguments or a missing key. `load_agent` calls this before any episode."""
        prepare(AgentSettings.read(arguments))

    def run(self, episode: Episode) -> str | None:
        prompts = WorldPrompts.of(episode._kinds, episode.advice)
        settings = AgentSettings.read(self._arguments, prompts)
        client = Client(settings, episode._record, episode.log, seconds=self._timeout)
        return Loop(episode, settings, prompts, client.ask).run()


class Loop:
    """A loop plays one episode. `ask` sends a request to the model and returns its reply."""

    def __init__(
        self, episode: Episode, settings: AgentSettings, prompts: WorldPrompts, ask: Callable[[Json], ModelReply]
    ) -> None:
        self._episode = episode
        self._settings = settings
        self._prompts = prompts
        self._ask_model = ask
        self._server_parses_calls = False
        self._uses_native_calls = settings.mode == "tools"
        tools = []
        if self._uses_native_calls:
            tools = [{"type": "function", "function": vars(tool)} for tool in episode.tools]
        self._conversation = Conversation(episode, settings, system_prompt(settings, prompts, episode.tools), tools)

    def run(self) -> str | None:
        """Play until the episode ends, or the model answers, refuses or gets stuck. Return its answer, if any."""
        previous: Move | None = None
        unusable_in_a_row = 0
        same_in_a_row = 0
        while not self._episode.observation.done:
            reply, move = self._next_move()
            if reply.refusal:
                self._episode.log(f"The model refused: {reply.refusal}")
                break
            if move.answer is not None:
                return move.answer
            self._make_move(reply, move)

            unusable_in_a_row = unusable_in_a_row + 1 if move.complaint else 0
            same_in_a_row = same_in_a_row + 1 if move == previous else 1
            previous = move
            if unusable_in_a_row == _MAX_UNUSABLE_IN_A_ROW:
                self._episode.log(f"Stopped after {unusable_in_a_row} unusable replies in a row.")
                break
            if not move.complaint and same_in_a_row == self._settings.max_repeats:
                self._episode.log(f"Stopped after the same action {same_in_a_row} times in a row.")
                break

        # If the model wrote a call as text and the server has never parsed one, the server is at fault.
        if previous and previous.is_unparsed_call and not self._server_parses_calls:
            raise InfrastructureError(_NO_PARSER)
        return None

    # Getting a move from the model.

    def _next_move(self) -> tuple[ModelReply, Move]:
        """Ask the model, and ask again with a correction while its reply cannot be used and retries are left."""
        correction: list[Json] = []
        for _ in range(self._settings.retries + 1):
            reply = self._ask(correction)
            if reply.calls:
                self._server_parses_calls = True
            move = self._read_move(reply)
            if move.answer is not None and not self._prompts.takes_answer:
                move = Move(complaint="The task is not over.")
            if reply.text:
                self._episode.log(reply.text)
            if reply.refusal or not move.complaint:
                break
            self._episode.log(f"The reply cannot be used. {move.complaint}")
            correction = [_quote(_with_calls_as_text(reply)), {"role": "user", "content": self._correction_for(move)}]
        return reply, move

    def _ask(self, correction: list[Json]) -> ModelReply:
        """Send the conversation. If the server refuses it, leave more of it out and send it again."""
        is_last_try = False
        while True:
            try:
                return self._ask_model(self._conversation.request(storable(correction)))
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

    def _read_move(self, reply: ModelReply) -> Move:
        form = reply_form(self._settings, self._prompts)
        if form == "tools":
            return moves.from_tool_calls(reply, [tool.name for tool in self._episode.tools])
        if form == "tags":
            return moves.from_tags(reply)
        return moves.from_text(reply)

    # Making the move, and adding it to the conversation.

    def _make_move(self, reply: ModelReply, move: Move) -> None:
        if move.action:
            self._make_action(reply, move.action, move.end)
        elif move.calls:
            self._make_calls(reply, move)
        else:
            self._episode.act("")  # as in the original benchmarks, an unusable reply costs its step
            correction = f"{self._correction_for(move)}\n{self._step_count()}"
            self._conversation.add(_quote(reply.text), [correction], images=[])

    def _make_action(self, reply: ModelReply, action: str, action_ends_at: int | None) -> None:
        observation = self._episode.act(action)
        content = reply.text[:action_ends_at] if self._settings.thoughts else f"<action>{action}</action>"
        self._conversation.add({"role": "assistant", "content": content}, [self._result_text(observation)], [])

    def _make_calls(self, reply: ModelReply, move: Move) -> None:
        results = []
        images = []
        for call in move.calls:
            observation = self._episode.call(call.tool, **call.arguments)
            if observation.done:
                return
            results.append(self._result_text(observation))
            if observation.image:
                images.append(observation.image)
        self._conversation.add(storable(self._assistant_message(reply, move)), results, images)

    def _assistant_message(self, reply: ModelReply, move: Move) -> Json:
        """Return a reply with calls as it is to be sent back to the model in later requests."""
        text = reply.text[: move.end] if self._settings.thoughts else ""
        if not self._uses_native_calls:
            return {"role": "assistant", "content": text or moves.as_text(move.calls[0])}

        tool_calls = []
        for index, (received, call) in enumerate(zip(reply.calls, move.calls, strict=True)):
            tool_call: Json = {"type": "function"}
            # Whatever else the provider put on the call goes back with it: Gemini wants its signatures.
            tool_call |= {name: value for name, value in received.items() if name != "index" and value is not None}
            made_up_id = f"c{self._episode.steps:05d}{index:03d}"  # for a server that gives its calls no id
            tool_call["id"] = received.get("id") or made_up_id
            tool_call["function"] = {"name": call.tool, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
            tool_calls.append(tool_call)
        return {"role": "assistant", "content": text or None, "tool_calls": tool_calls} | reply.reasoning

    def _result_text(self, observation: Observation) -> str:
        lines = [observation.text]
        if observation.image and not self._settings.vision:
            lines.append("[An image came with this, which you cannot see.]")
        lines.append(self._step_count())
        return "\n".join(lines)

    def _correction_for(self, move: Move) -> str:
        return f"{move.complaint} Nothing was done. {how_to_reply(self._settings, self._prompts)}"

    def _step_count(self) -> str:
        return f"[step {self._episode.steps} of {self._episode.max_steps}]"


def _with_calls_as_text(reply: ModelReply) -> str:
    """Write a reply's calls after its text. Some servers refuse a whole request if a call in it has broken JSON."""
    lines = [reply.text]
    for call in reply.calls:
        function = call["function"]
        lines.append(f"{function.get('name')} {function.get('arguments')}")
    return "\n".join(lines).strip()


def _quote(unusable_reply: str) -> Json:
    """Return an unusable reply as the assistant's message, which is short and never empty."""
    return {"role": "assistant", "content": shorten(unusable_reply, _MAX_QUOTED_CHARACTERS) or "..."}
