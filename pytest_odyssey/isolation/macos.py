"""This module confines a process on macOS, with `sandbox-exec`. It has not been tried on a Mac."""

import subprocess

from pytest_odyssey.isolation.confinement import ConfinementPlan

PROGRAM = "/usr/bin/sandbox-exec"

# The last rule that matches decides. Another process's arguments and variables are read through kern.procargs2.
_BASE_RULES = """\
(version 1)
(allow default)
(deny process-info*)
(allow process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
"""


def launcher(plan: ConfinementPlan) -> list[str] | None:
    """Return the words to put before a command to confine it, or None if a trial with them fails."""
    rules = _BASE_RULES
    parameters = []
    # A file cannot be given another text here, so a censored one, which holds the secret seed, is hidden whole.
    for number, path in enumerate([*plan["hidden"], *plan["censored"]]):
        parameters += ["-D", f"PATH{number}={path}"]  # as a parameter, no name can be taken for a rule
        rules += f'(deny file-read-data file-write* (subpath (param "PATH{number}")))\n'

    prefix = [PROGRAM, *parameters, "-p", rules]
    try:
        subprocess.run([*prefix, "/usr/bin/true"], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return prefix
