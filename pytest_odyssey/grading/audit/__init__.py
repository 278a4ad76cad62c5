"""This package is behind `odyssey audit`, which certifies tasks: the oracle must pass each one, and no cheat may.

`trial` audits one task and `sweep` audits many. `histories` and `shortcuts` test whether the facts in a task's history
can be found without understanding it.
"""
