"""This is a small task with a week of chat history, for the tests of every memory."""

from pytest_odyssey import catalog
from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Spec

OLD_CAP = "Meals on the Lisbon trip are refunded up to $55 a day."
NEW_CAP = "Finance changed the meal refund for the Lisbon trip: it is $40 a day."
PAYROLL = "Send the Lisbon travel refund to Priya Nair by 14 March."
LOOKALIKE = "Priya Nair is bringing a cake on 14 March, and it cost her $40."


def day(date, *texts):
    """Return a session in which Ana and the assistant take turns."""
    return Session(date, tuple(Turn("AI" if index % 2 else "Ana", text) for index, text in enumerate(texts)))


HISTORY = (
    day("2025-03-03", "Morning!", "Good morning.", OLD_CAP, "Noted.", "My cat slept all weekend.", "Lucky cat."),
    day("2025-03-04", "Is it going to rain?", "I hope not.", LOOKALIKE, "How kind.", PAYROLL, "Will do."),
    day("2025-03-05", "The football was dull.", "A pity.", "I might learn the piano.", "Go for it."),
    day("2025-03-06", NEW_CAP, "Understood.", "The lift is stuck again.", "Take the stairs."),
)
FACTS = (
    Fact(OLD_CAP, ("$55",), 0, 2, superseded=True),
    Fact(NEW_CAP, ("$40",), 3, 0),
    Fact(PAYROLL, ("Priya Nair", "14 March"), 1, 4),
)
REQUEST = "Settle the refund for the Lisbon trip."
ATOMIC = "Refund the Lisbon trip's meals at $40 a day, and tell Priya Nair."
SPEC = Spec(f"It is Friday. Ana asks:\n\n{REQUEST}", None, (), 5, None, HISTORY, FACTS, ATOMIC)

TEST = f"""
from pytest_odyssey.core.history import Session, Turn

def test_cap(office, agent):
    assert agent.solve(office, {REQUEST!r}, history={HISTORY!r}) == "40"
"""
AGENT = """
from pathlib import Path

def run(episode):
    Path("ran").touch()
    return "40" if "$40 a day" in episode.context else "55"
"""


def recall(memory, spec=SPEC, **options):
    return catalog.find_memory(Options(memory=memory, **options))(spec)


def held(recollection):
    """Return how many facts were recalled, and out of how many."""
    return tuple(recollection.metrics["fact_recall"].values())
