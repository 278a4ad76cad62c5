"""This package writes the pages that work from a file, with no network: a run's report, and a leaderboard of runs.

It computes the figures, and the scripts in `fixtures/report/` draw them.
"""

from pytest_odyssey.reporting.html.index import write_index

__all__ = ["write_index"]
