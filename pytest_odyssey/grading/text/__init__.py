"""This package judges every text that an agent writes: answers, mail, documents and the notes on an event.

Start with `content`. A `Content` says what a text must give, and judges a text in these steps:

1. `layout` strips the text down to plain lines.
2. `rows` and `labels` find the wanted rows and labelled lines among them.
3. `prose`, `pairing` and `guesses` check that values in running text are put forward, and not denied or hedged.
4. `remarks` checks that whatever else the text says is harmless, helped by `wording`, `salutations` and `days`.

`mutations` spoils a right text in many ways, with which the audit tests all of that.
"""

from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.mutations import TextMutation, text_mutations
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, dollars, spelled

__all__ = ["Content", "Item", "Quantity", "Row", "Several", "TextMutation", "dollars", "spelled", "text_mutations"]
