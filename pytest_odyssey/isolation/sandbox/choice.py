"""This module makes the sandbox that the options name, and tries it once before any agent depends on it."""

from functools import cache

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.isolation.sandbox.job import Sandbox, SandboxCommand, SandboxFailed, run

_BWRAP_REQUIREMENTS = "It needs bubblewrap 0.8 or later, util-linux, and the right to make user namespaces"
_IMAGE_REQUIREMENTS = "An image needs bash, tar, head and chmod"


@cache
def chosen(kind: str, image: str | None) -> Sandbox:
    """Return the sandbox of the kind "bwrap" or "docker". Raises OdysseyError if it does not start."""
    if kind == "bwrap":
        from pytest_odyssey.isolation.sandbox.bubblewrap import Bubblewrap

        bubblewrap = Bubblewrap()
        check_starts(bubblewrap, "the bwrap sandbox", _BWRAP_REQUIREMENTS)
        return bubblewrap

    from pytest_odyssey.isolation.sandbox.containers import Containers

    containers = Containers(image)
    check_starts(containers, f"a container of {containers.image}")
    return containers


def check_starts(sandbox: Sandbox, name: str, requirements: str = _IMAGE_REQUIREMENTS) -> None:
    """Run a trivial command, and raise OdysseyError with the cause and the requirements if that fails."""
    try:
        result = run(sandbox, SandboxCommand(["bash", "-c", "echo works"]))
        if result.output != b"works\n":
            raise SandboxFailed(result.errors.strip() or "nothing came back from it")
    except SandboxFailed as failure:
        cause = str(failure).rstrip(".")
        raise OdysseyError(f"{name} does not start: {cause}. {requirements}.") from None
