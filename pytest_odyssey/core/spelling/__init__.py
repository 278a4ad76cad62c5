"""This package finds a number, date, time or name in text, however it is ordinarily spelled.

`scanning` reads the dates, times and numbers out of a text, and `matching` compares them with a wanted value.
"""

from pytest_odyssey.core.spelling.matching import AnyOf, Name, Value, means, mentions, places, same, shown, value_of
from pytest_odyssey.core.spelling.scanning import Mention, scan

__all__ = ["AnyOf", "Mention", "Name", "Value", "means", "mentions", "places", "same", "scan", "shown", "value_of"]
