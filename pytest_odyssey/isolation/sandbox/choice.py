"""The sandbox that the options name, tried once in each process before an agent depends on it."""

from functools import cache

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.isolation.sandbox.job import Sandbox, SandboxCommand, SandboxFailed, run

_BWRAP_NEEDS = "It needs bubblewrap 0.8 or later, util-linux, and the right to make user namespaces"


@cache
def chosen(kind: str, image: str | None) -> Sandbox:
    if kind == "bwrap":
        from pytest_odyssey.isolation.sandbox.bubblewrap import Bubblewrap

        return tried(Bubblewrap(), "the bwrap sandbox", _BWRAP_NEEDS)
    from pytest_odyssey.isolation.sandbox.containers import Containers

    containers = Containers(image)
    return tried(containers, f"a container of {containers.image}")


def tried(sandbox: Sandbox, name: str, needs: str = "An image needs bash, tar, head and chmod") -> Sandbox:
    try:
        outcome = run(sandbox, SandboxCommand(["bash", "-c", "echo works"]))
        if outcome.output != b"works\n":
            raise SandboxFailed(outcome.errors.strip() or "nothing came back from it")
    except SandboxFailed as failure:
        raise OdysseyError(f"{name} does not start: {str(failure).rstrip('.')}. {needs}.") from None
    return sandbox
