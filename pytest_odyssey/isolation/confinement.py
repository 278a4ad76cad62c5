"""What a process is to be kept from, and the means that this system has for it.

The keeper imports this before every agent, so it must stay light.
"""

import os
import sys
from typing import TypedDict

SWITCH = "ODYSSEY_CONFINE"


class ConfinementPlan(TypedDict):
    """Plain JSON, since the worker sends it to the keeper. Every path is absolute and has no link in it."""

    hidden: list[str]
    """Files and folders that are to look empty."""
    censored: dict[str, str]
    """Files that the agent may need but that hold the seed, each with the text that it is to see instead."""
    seed_is_secret: bool


def empty_plan() -> ConfinementPlan:
    """For a trial of the system's means."""
    return ConfinementPlan(hidden=[], censored={}, seed_is_secret=False)


def is_wanted() -> bool:
    return os.environ.get(SWITCH, "").strip().lower() not in ("0", "no", "false")


def confine(plan: ConfinementPlan) -> list[str] | None:
    """Confine what this process starts from now on. It must have no thread, and may return as a fork of itself.

    Gives the words to put before a command, or None if the system allows no confinement.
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
    """What most likely keeps this machine from confining an agent, and what to do about it."""
    if not is_wanted():
        return f"{SWITCH} turns confinement off: unset it."
    if sys.platform == "linux":
        from pytest_odyssey.isolation import linux

        return linux.remedy()
    if sys.platform == "darwin":
        return "sandbox-exec does not start, as happens inside another sandbox: run pytest from a plain terminal."
    return "This system has no means of confinement: run pytest on Linux, as in WSL 2."


if __name__ == "__main__":  # a trial, for `odyssey doctor`
    sys.exit(confine(empty_plan()) is None)
