"""Make the images for the container tests, once and as root: .venv/bin/python scripts/prepare_sandbox.py

It needs Debian's podman, runc and debootstrap, and no image registry: the base is bootstrapped from Debian's packages,
and takes the name of the Dockerfile's base in a store of the tests' own. That is $ODYSSEY_TEST_PODMAN, or else
~/.cache/pytest-odyssey/podman. The sandbox's image is then built as on a user's first run.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.sandbox import podman


def import_base() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, archive = Path(folder, "root"), Path(folder, "base.tar")
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True, stdout=subprocess.DEVNULL)
        (root / "etc/dpkg/dpkg.cfg.d/unsynced").write_text("force-unsafe-io\n")
        unused = [f"--exclude=./{path}/*" for path in ("var/cache/apt", "usr/share/doc", "usr/share/locale", "dev")]
        subprocess.run(["tar", "-cf", archive, "-C", root, *unused, "."], check=True)
        subprocess.run(["podman", "import", "--quiet", archive, podman.BASE], check=True, env=podman.settings())


def main() -> None:
    if not podman.has_base():
        import_base()

    from pytest_odyssey.isolation.sandbox.containers import Containers

    with podman.serving() as address:
        os.environ["DOCKER_HOST"] = address
        print(Containers(None).image)


if __name__ == "__main__":
    main()
