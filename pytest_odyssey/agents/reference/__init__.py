"""`--agent openai:MODEL` and `anthropic:MODEL`: a plain loop of tool calls, in any of the formats of `agents.wire`."""

from pytest_odyssey.agents.reference.agent import ReferenceAgent

__all__ = ["ReferenceAgent"]
