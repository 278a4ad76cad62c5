"""This package is the library of conditions from which rules are made, such as "the total is over £500".

To add a condition for all jobs, declare a function with `@condition` in the module for what it looks at. To add one
for a single job, declare it in that job's file. Either changes the tasks of every job that has the condition.
"""

from pytest_odyssey.tenure.conditions import calendars, earlier, news, paperwork, records, totals
from pytest_odyssey.tenure.conditions.condition import templates_in

SHARED = tuple(templates_in(paperwork, records, earlier, totals, calendars, news))
"""The `@condition` functions that all jobs share. Rules are drawn from them by position, so their order matters."""
