"""The reference agent, `--agent openai:MODEL` or `anthropic:MODEL`, is a plain loop of tool calls.

`agent` has the loop, `briefing` the system prompt, `moves` reads the model's replies, and `conversation` keeps the
messages within the model's context. `agents.wire` talks to the server.
"""

from pytest_odyssey.agents.reference.agent import ReferenceAgent

__all__ = ["ReferenceAgent"]
