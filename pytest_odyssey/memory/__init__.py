"""This package decides what an agent is shown of a task's chat history, as `--odyssey-memory` selects.

`fixed` has the modes that retrieve nothing, `stores` those that retrieve by meaning, `search` gives the agent a tool,
and `custom` runs the user's own memory. `measuring` scores what each of them recalled.
"""
