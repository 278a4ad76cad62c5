"""This package is the `tenure` suite, in which an agent holds a job for days under rules that nobody wrote down.

docs/tenure.md describes the suite. A task is made in three steps:

1. `generator` draws a `JobPlan`: a `company`, the `cases` of one of the `jobs`, and `rules` that `drafting` puts
   together from the library of `conditions`. A case is one thing to decide, such as an invoice.
2. `evidence` and `inference` work out which of the agent's cases could be decided from what it has been shown. Only
   those are graded.
3. `tasks` turns the plan into days of `documents`, `messages` and `checks`, which are played in a `workplace`.
"""
