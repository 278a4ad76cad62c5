"""The library of conditions from which rules are made. Each job adds a few of its own, in its own file."""

from pytest_odyssey.tenure.conditions import calendars, earlier, news, paperwork, records, totals
from pytest_odyssey.tenure.conditions.condition import templates_in

SHARED = tuple(
    template
    for module in (paperwork, records, earlier, totals, calendars, news)
    for template in templates_in(vars(module))
)
