"""This module confines a process on Linux, and needs no program, daemon or root for it.

In a mount namespace, empty folders and files are mounted over the hidden ones. In a process namespace pytest does not
exist, so its arguments, variables and memory cannot be read. A user namespace lets an ordinary user make both.
"""

import contextlib
import os
import signal
import stat
import struct
from pathlib import Path
from typing import NoReturn

from pytest_odyssey.isolation import syscalls
from pytest_odyssey.isolation.confinement import ConfinementPlan, empty_plan, shell_status

_COVER_TEXT = "# pytest-odyssey hides this file from the agent.\n"
_DATA_ONLY = syscalls.MS_NOSUID | syscalls.MS_NODEV | syscalls.MS_NOEXEC

# Root keeps a container's usual capabilities, except that of making devices. None of them can undo a mount.
_HARMLESS_CAPABILITIES = {
    "CHOWN": 0,
    "DAC_OVERRIDE": 1,
    "FOWNER": 3,
    "FSETID": 4,
    "KILL": 5,
    "SETGID": 6,
    "SETUID": 7,
    "SETPCAP": 8,
    "NET_BIND_SERVICE": 10,
    "NET_RAW": 13,
    "SYS_CHROOT": 18,
    "AUDIT_WRITE": 29,
    "SETFCAP": 31,
}
_LANDLOCK_MOVE_BETWEEN_FOLDERS = 1 << 13
_LANDLOCK_PATH_BENEATH = 1

# Each sysctl that can withhold namespaces, the value at which it does, and one at which it does not.
_NAMESPACE_SETTINGS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "10000"),
)


def is_allowed() -> bool:
    """Return whether `enter` works on this system."""
    # It is tried in a fork: Ubuntu grants the namespaces and then refuses the mounts, and there is no way back out.
    pid = os.fork()
    if pid == 0:
        try:
            enter(empty_plan())
        except BaseException:
            os._exit(1)
        os._exit(0)
    _, wait_status = os.waitpid(pid, 0)
    return wait_status == 0


def enter(plan: ConfinementPlan) -> None:
    """Fork, and return in the child, which is process 1 of new namespaces in which the plan holds.

    The parent only waits, and exits with the child's status. When the child exits, the kernel ends all its descendants.
    """
    outer_pid = os.getpid()
    descriptors = [int(path.name) for path in Path("/proc/self/fd").iterdir()]  # now, as the child will replace /proc
    _make_namespaces()
    pid = os.fork()
    if pid != 0:
        _exit_with_child(pid, descriptors)

    syscalls.mount("", "/", "", syscalls.MS_REC | syscalls.MS_SLAVE)  # or our mounts would show outside too
    _hide(plan)
    syscalls.mount("proc", "/proc", "proc", _DATA_ONLY)
    # Agents name files after their process id. Without this, those of all workers would have the id 2.
    with contextlib.suppress(OSError):
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(outer_pid - 1))
    syscalls.keep_capabilities(_HARMLESS_CAPABILITIES.values())


def _make_namespaces() -> None:
    namespaces = syscalls.CLONE_NEWNS | syscalls.CLONE_NEWPID
    # Root needs no user namespace, and in one it would lose its access to other users' files.
    with contextlib.suppress(PermissionError):
        syscalls.unshare(namespaces)
        return

    # Any other user makes one, and keeps the same ids in it.
    user = os.geteuid()
    group = os.getegid()
    syscalls.unshare(namespaces | syscalls.CLONE_NEWUSER)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _exit_with_child(pid: int, descriptors: list[int]) -> NoReturn:
    """Wait for the child and exit with its status. Meanwhile pass signals on, and hold none of its pipes open."""
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda received, _frame: os.kill(pid, received))
    for descriptor in descriptors:
        with contextlib.suppress(OSError):  # the one by which they were listed is closed already
            os.close(descriptor)
    _, wait_status = os.waitpid(pid, 0)
    os._exit(shell_status(os.waitstatus_to_exitcode(wait_status)))


def _hide(plan: ConfinementPlan) -> None:
    folders = []
    texts_by_file = dict(plan["censored"])
    for path in [*plan["hidden"], *_disks()]:
        if os.path.isdir(path):  # noqa: PTH112 - Path's own can raise
            folders.append(path)
        else:
            texts_by_file[path] = _COVER_TEXT

    _cover_files(texts_by_file)
    for folder in folders:
        with _unless_out_of_reach():
            syscalls.mount("odyssey", folder, "tmpfs", _DATA_ONLY | syscalls.MS_RDONLY, "mode=555")


def _disks() -> list[str]:
    """Return the block devices if we are root, who could read a hidden file from the disk that it is on."""
    if os.geteuid() != 0:
        return []
    return [str(path) for path in Path("/dev").iterdir() if stat.S_ISBLK(path.lstat().st_mode)]


def _cover_files(texts_by_file: dict[str, str]) -> None:
    """Mount over each file a read-only one that has the given text."""
    # The covers are made in memory, in a file system that is put over /proc for this moment.
    syscalls.mount("odyssey", "/proc", "tmpfs", _DATA_ONLY)
    for number, (path, text) in enumerate(texts_by_file.items()):
        cover = Path("/proc", str(number))
        cover.write_bytes(text.encode(errors="surrogateescape"))
        with _unless_out_of_reach():
            syscalls.mount(str(cover), path, "", syscalls.MS_BIND)
    # A write to a cover must fail, since it would otherwise vanish unnoticed.
    syscalls.mount("", "/proc", "", syscalls.MS_REMOUNT | syscalls.MS_RDONLY | _DATA_ONLY)
    syscalls.unmount("/proc")


def _unless_out_of_reach() -> contextlib.suppress:
    """Ignore a path that has gone since it was listed, or that lies in a folder which is hidden already."""
    return contextlib.suppress(FileNotFoundError, NotADirectoryError)


def shield_other_processes() -> None:
    """Where there are no namespaces, at least keep the variables and memory of pytest and its parents unreadable.

    Any Landlock ruleset does that, from Linux 5.19 on. This one forbids no file, but like any it ends setuid and
    mounting, which is why it is used only for runs whose seed is secret.
    """
    with contextlib.suppress(OSError):
        syscalls.keep_capabilities(_HARMLESS_CAPABILITIES.values())
    with contextlib.suppress(OSError), contextlib.ExitStack() as cleanup:
        # The ruleset governs one right, and its one rule grants that right everywhere.
        ruleset_attributes = struct.pack("=Q", _LANDLOCK_MOVE_BETWEEN_FOLDERS)
        ruleset = syscalls.syscall(syscalls.LANDLOCK_CREATE_RULESET, ruleset_attributes, len(ruleset_attributes), 0)
        cleanup.callback(os.close, ruleset)
        root = os.open("/", os.O_PATH)
        cleanup.callback(os.close, root)
        rule = struct.pack("=Qi", _LANDLOCK_MOVE_BETWEEN_FOLDERS, root)
        syscalls.syscall(syscalls.LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, rule, 0)

        syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
        syscalls.syscall(syscalls.LANDLOCK_RESTRICT_SELF, ruleset, 0)


def remedy() -> str:
    """Say why this system most likely withholds namespaces, and how to allow them."""
    is_in_container = Path("/.dockerenv").exists() or Path("/run/.containerenv").exists()
    if is_in_container:
        flags = " ".join(f"--security-opt {name}=unconfined" for name in ("seccomp", "apparmor", "systempaths"))
        return f"This container withholds namespaces: start it with `{flags}` (Podman: `--security-opt unmask=ALL`)."
    for name, withholding_value, allowing_value in _NAMESPACE_SETTINGS:
        setting = Path("/proc/sys", name.replace(".", "/"))
        if setting.exists() and setting.read_text().strip() == withholding_value:
            return f"This system withholds user namespaces: run `sudo sysctl -w {name}={allowing_value}`."
    return "This system withholds user, mount or process namespaces: allow them, or run pytest outside its sandbox."
