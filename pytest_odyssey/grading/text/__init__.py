"""The one reader of text: answers, mail, documents and the notes on an event."""

from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.mutations import TextMutation, text_mutations
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, dollars, spelled

__all__ = ["Content", "Item", "Quantity", "Row", "Several", "TextMutation", "dollars", "spelled", "text_mutations"]
