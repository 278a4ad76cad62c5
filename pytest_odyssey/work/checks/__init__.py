"""The checks that grade a service desk task. They read the end state, and never the page that is open.

To add one, write a frozen dataclass that subclasses `Check[DeskState]`, and put it in an atom's `checks`. Nothing has
to be registered.
"""
