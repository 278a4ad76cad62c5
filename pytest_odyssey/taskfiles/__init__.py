"""This package reads office tasks that are written as YAML files. They are data: reading one never runs code.

`model` describes a whole file, and `tasks` turns one into a `Task`. The other modules each handle one part of a file.
The docstrings of the pydantic models are shown to users, as the descriptions in `docs/task.schema.json`.
"""
