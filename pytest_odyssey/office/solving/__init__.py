"""Builds the oracles and the cheats of an office task from the task's own checks.

An oracle is a scripted agent that must pass the task, and a cheat is one that must fail it.

No scenario writes its own solution. Instead, `solver.OfficeSolver` reads each check and makes the tool calls that meet
it. A `styles.SolutionStyle` decides how the values are worded, so that one solver serves as both oracles and, with the
styles in `cheats`, as the cheats. `agents` puts them together under their names.
"""
