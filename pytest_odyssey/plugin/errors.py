"""A mistake of the user's reaches pytest through `usage_error`."""

import pytest


def usage_error(mistake: Exception | str) -> pytest.UsageError:
    """Make the error with which pytest stops and shows one message, with no traceback.

    The message may quote an agent or a task, so whatever could drive a terminal is escaped.
    """
    from pytest_odyssey.reporting.failure import printable  # too heavy for a module that every pytest run imports

    return pytest.UsageError(printable(str(mistake)))
