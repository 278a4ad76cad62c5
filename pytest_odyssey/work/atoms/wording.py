"""These functions word the parts that several kinds of request to the agent have in common."""

from collections.abc import Iterable


def bullets(items: Iterable[str]) -> str:
    """Return a list to put directly after a colon. Each item begins a new line, with a dash."""
    return "".join(f"\n- {item}" for item in items)


def checkbox_state(value: str) -> str:
    """Return how a request words the stored value of a checkbox."""
    return "ticked" if value == "true" else "not ticked"
