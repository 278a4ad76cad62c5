"""This hook turns the value of `--odyssey-memory` into a function that says what to show for a task."""

from collections.abc import Callable
from functools import partial

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.hookspecs import hookimpl

STORES = ("session", "turn", "session-summary", "chunk-summary")
_FIXED_MODES = ("full", "none", "facts", "atomic")
"""Each is the name of a function in `fixed.py`."""


@hookimpl(trylast=True)  # any name with a colon is taken for the user's, so other packages are asked first
def odyssey_memory(name: str, options: Options) -> Callable[[Spec], Recollection]:
    memory = _find_memory(name, options)

    def recall(spec: Spec) -> Recollection:
        if not spec.history:
            return Recollection(spec.instruction)
        return memory(spec)

    return recall


def _find_memory(name: str, options: Options) -> Callable[[Spec], Recollection]:
    if name in _FIXED_MODES:
        from pytest_odyssey.memory import fixed

        return partial(getattr(fixed, name), budget=options.context_tokens)
    if name in STORES:
        from pytest_odyssey.memory.stores import EmbeddingStore

        return EmbeddingStore(name, options).recall
    if name == "search":
        from pytest_odyssey.memory.search import with_search_tool

        return partial(with_search_tool, top_k=options.top_k, budget=options.context_tokens)
    if ":" in name:
        from pytest_odyssey.memory.custom import UsersMemory

        return UsersMemory(name, options).recall
    modes = ", ".join((*_FIXED_MODES, *STORES, "search"))
    raise OdysseyError(f"--odyssey-memory {name}: wanted module:Name, path/file.py:Name, or one of {modes}")
