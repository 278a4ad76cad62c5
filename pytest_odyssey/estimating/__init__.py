"""This package estimates what a run will take in tokens, money and time, before it is paid for.

`suites` chooses the evidence for each suite: an earlier run (`from_run`), or else the tasks' oracles (`from_oracle`).
"""
