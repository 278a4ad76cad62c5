"""This package runs a program where it cannot reach the user's machine: in bubblewrap, or in a container.

`job.run` runs one command in either kind of sandbox, and `choice.chosen` gives the kind that the options name.
"""
