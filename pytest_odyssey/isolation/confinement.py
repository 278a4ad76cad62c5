"""This module confines a process by whatever means this system has, so that it cannot see what a plan hides.

The supervisor, which is the process that starts an agent, imports it every time, so it must stay quick to import.
"""

import os
import sys
from typing import TypedDict

SWITCH = "ODYSSEY_CONFINE"
SIGNAL_STATUS_OFFSET = 128
"""A shell gives the status of a process that a signal killed as this plus the signal's number."""


class ConfinementPlan(TypedDict):
    """A plan says what to hide. It is plain JSON, since pytest's process sends it to the supervisor.

    Every path is absolute and has no link in it.
    """

    hidden: list[str]
    """Files and folders that are to look empty."""
    censored: dict[str, str]
    """Files that the agent may need but that hold the tasks' secret seed, each with the text to show instead."""
    seed_is_secret: bool


def empty_plan() -> ConfinementPlan:
    """Return a plan that hides nothing, with which to try whether the system allows confinement."""
    return ConfinementPlan(hidden=[], censored={}, seed_is_secret=False)


def is_wanted() -> bool:
    """Return False if the user has turned confinement off."""
    return os.environ.get(SWITCH, "").strip().lower() not in ("0", "no", "false")


def confine(plan: ConfinementPlan) -> list[str] | None:
    """Confine what this process starts from now on, and return the words to put before a command for that.

    Return None if the system allows no confinement. On Linux this forks and returns in the child, so the caller must
    have no other thread.
    """
    if sys.platform == "linux":
        from pytest_odyssey.isolation import linux

        if linux.is_allowed():
            linux.enter(plan)
            return []
        if plan["seed_is_secret"]:
            linux.shield_other_processes()
    elif sys.platform == "darwin":
        from pytest_odyssey.isolation import macos

        return macos.launcher(plan)
    return None


def remedy() -> str:
    """Say what most likely keeps this machine from confining an agent, and what to do about it."""
    if not is_wanted():
        return f"{SWITCH} turns confinement off: unset it."
    if sys.platform == "linux":
        from pytest_odyssey.isolation import linux

        return linux.remedy()
    if sys.platform == "darwin":
        return "sandbox-exec does not start, as happens inside another sandbox: run pytest from a plain terminal."
    return "This system has no means of confinement: run pytest on Linux, as in WSL 2."


def shell_status(returncode: int) -> int:
    """Convert a child's return code, which is negative for a signal, to a status that its parent can exit with."""
    if returncode < 0:
        signal_number = -returncode
        return SIGNAL_STATUS_OFFSET + signal_number
    return returncode


if __name__ == "__main__":  # `odyssey doctor` runs this to see whether confinement works
    launcher = confine(empty_plan())
    sys.exit(1 if launcher is None else 0)
