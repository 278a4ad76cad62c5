"""Confinement on macOS, by `sandbox-exec`. It has not been tried on a Mac."""

import subprocess

from pytest_odyssey.isolation.confinement import ConfinementPlan

PROGRAM = "/usr/bin/sandbox-exec"

# The last rule that matches decides. Another process's arguments and variables are read through kern.procargs2.
_RULES = """\
(version 1)
(allow default)
(deny process-info*)
(allow process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
"""


def launcher(plan: ConfinementPlan) -> list[str] | None:
    """The words that start a command in the sandbox, or None if a trial with them fails."""
    rules, parameters = _RULES, []
    # A file cannot be given another text here, so one that holds the seed is hidden whole.
    for number, path in enumerate([*plan["hidden"], *plan["censored"]]):
        parameters += ["-D", f"PATH{number}={path}"]  # as a parameter, no name can be taken for a rule
        rules += f'(deny file-read-data file-write* (subpath (param "PATH{number}")))\n'
    words = [PROGRAM, *parameters, "-p", rules]
    try:
        subprocess.run([*words, "/usr/bin/true"], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return words
