"""This script starts a command as on another kind of machine: `python systems.py KIND FOLDER COMMAND...`.

All that it changes is in namespaces of its own, and ends with the command.
"""

import os
import sys
from pathlib import Path

from pytest_odyssey.core.resources import PACKAGE
from pytest_odyssey.isolation import syscalls

USER = 65534
PR_SET_DUMPABLE = 4


def as_an_ordinary_user(folder):
    """Python and the test's folder may lie where only root can pass, so those places are replaced by open ones."""
    if os.geteuid() != 0:
        return
    for path in (folder, *folder.rglob("*")):
        os.chown(path, USER, USER, follow_symlinks=False)
    syscalls.unshare(syscalls.CLONE_NEWNS)
    syscalls.mount("", "/", "", syscalls.MS_REC | syscalls.MS_SLAVE)
    needed = {path.resolve() for path in (Path(sys.base_prefix), Path(sys.prefix), PACKAGE.parent, folder)}
    handles = {path: os.open(path, os.O_PATH) for path in sorted(needed)}
    for path, handle in handles.items():
        if closed := [parent for parent in path.parents if not parent.stat().st_mode & 0o001]:
            syscalls.mount("open", str(closed[-1]), "tmpfs", 0, "mode=755")
        if not path.exists():
            path.mkdir(parents=True)
            syscalls.mount(f"/proc/self/fd/{handle}", str(path), "", syscalls.MS_BIND | syscalls.MS_REC)
    os.setgroups([])
    os.setgid(USER)
    os.setuid(USER)
    syscalls.prctl(PR_SET_DUMPABLE, 1)  # /proc/self is ours again, as after a login


def without_namespaces(folder):
    """Become an ordinary user, for whom the kernel's own limit on user namespaces is 0."""
    as_an_ordinary_user(folder)
    user, group = os.geteuid(), os.getegid()
    syscalls.unshare(syscalls.CLONE_NEWUSER)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    Path("/proc/sys/user/max_user_namespaces").write_text("0")


KINDS = {"root": lambda folder: None, "user": as_an_ordinary_user, "no namespaces": without_namespaces}

if __name__ == "__main__":
    kind, folder, *command = sys.argv[1:]
    here = Path.cwd()
    os.umask(0o022)
    KINDS[kind](Path(folder))
    os.chdir(here)
    os.execvp(command[0], command)
