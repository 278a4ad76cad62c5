"""This package turns a run's results into statistics, gate verdicts, summaries, pages and exports.

It depends on none of the environments in which agents work. A gate is a pass mark for a whole run.

- One run's statistics are in `pass_rates`, `level_reached`, `metrics`, `effort` and `causes`; `summary` gathers them.
- Two runs are compared in `comparison`, with the tests of `significance` and the intervals of `difference`.
- `gates` gives the verdict, which `terminal`, `markdown` and `html` show.
- `atif`, `chat_examples`, `step_examples`, `csv_table` and `junit` write other programs' formats.
"""
