"""An atom is the smallest job on the service desk, such as filling in one form. A task is one atom, or a chain of them.

The functions in this package make atoms. Those whose names begin with `some_` draw the values for one.
"""
