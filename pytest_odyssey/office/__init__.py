"""The office environment, in which an agent works on real spreadsheets, documents, mail and calendars.

Start at `environment.Office`. The agent's tools are in `apps`, and the checks that grade it are in `checks`. The
shipped tasks are written in `scenarios` with the help of `authoring`, and `solving` holds their oracles and cheats.

An oracle is a scripted agent that must pass a task. A cheat is one that must fail it.
"""
