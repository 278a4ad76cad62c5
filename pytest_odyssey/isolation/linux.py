"""Confinement on Linux, with no program, daemon or root.

In a mount namespace, empty folders and files lie over the hidden ones. In a process namespace pytest does not exist,
so its arguments, variables and memory cannot be read. A user namespace lets an ordinary user make both.
"""

import contextlib
import os
import signal
import stat
import struct
from pathlib import Path
from typing import NoReturn

from pytest_odyssey.isolation import syscalls
from pytest_odyssey.isolation.confinement import ConfinementPlan, empty_plan

_COVER = "# pytest-odyssey hides this file from the agent.\n"
_INERT = syscalls.NO_SUID | syscalls.NO_DEVICES | syscalls.NO_PROGRAMS

# What root keeps: a container's usual capabilities, but for making devices. None of them can lift a mount.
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

# Each setting that can withhold namespaces, the value at which it does, and one at which it does not.
_SETTINGS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "10000"),
)


def is_allowed() -> bool:
    """Tried in a fork: Ubuntu grants the namespaces and then refuses the mounts, and there is no way back out."""
    if trial := os.fork():
        return os.waitpid(trial, 0)[1] == 0
    try:
        enter(empty_plan())
    except BaseException:
        os._exit(1)
    os._exit(0)


def enter(plan: ConfinementPlan) -> None:
    """Returns as process 1 of the new namespaces, whose end is the end of all in them. The caller stays to wait."""
    outer_id = os.getpid()
    descriptors = [int(path.name) for path in Path("/proc/self/fd").iterdir()]  # now: the child will replace /proc
    _make_namespaces()
    if first := os.fork():
        _exit_as(first, descriptors)
    syscalls.mount("", "/", "", syscalls.RECURSIVE | syscalls.SLAVE)  # or what follows would show outside too
    folders = [path for path in plan["hidden"] if os.path.isdir(path)]  # noqa: PTH112 - Path's own can raise
    files = dict.fromkeys([*set(plan["hidden"]).difference(folders), *_disks()], _COVER)
    _cover_files(plan["censored"] | files)
    for folder in folders:
        with _unless_out_of_reach():
            syscalls.mount("odyssey", folder, "tmpfs", _INERT | syscalls.READ_ONLY, "mode=555")
    syscalls.mount("proc", "/proc", "proc", _INERT)
    # Agents name files after their process id. Without this, those of all workers would have the id 2.
    with contextlib.suppress(OSError):
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(outer_id - 1))
    syscalls.keep_capabilities(_HARMLESS_CAPABILITIES.values())


def _make_namespaces() -> None:
    wanted = syscalls.NEW_MOUNTS | syscalls.NEW_PROCESSES
    with contextlib.suppress(PermissionError):  # root needs no user namespace, in which it would lose others' files
        syscalls.unshare(wanted)
        return
    user, group = os.geteuid(), os.getegid()
    syscalls.unshare(wanted | syscalls.NEW_USERS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _exit_as(child: int, descriptors: list[int]) -> NoReturn:
    """Wait for the child, while holding none of its pipes open."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: os.kill(child, received))
    for descriptor in descriptors:
        with contextlib.suppress(OSError):  # the listing's own is closed already
            os.close(descriptor)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(128 - status if status < 0 else status)


def _disks() -> list[str]:
    """Root could read a hidden file from the disk that it is on."""
    if os.geteuid() != 0:
        return []
    return [str(path) for path in Path("/dev").iterdir() if stat.S_ISBLK(path.lstat().st_mode)]


def _cover_files(texts: dict[str, str]) -> None:
    """The covers are made in memory, in a file system that is put over /proc for that moment."""
    syscalls.mount("odyssey", "/proc", "tmpfs", _INERT)
    for number, (path, text) in enumerate(texts.items()):
        cover = Path("/proc", str(number))
        cover.write_bytes(text.encode(errors="surrogateescape"))
        with _unless_out_of_reach():
            syscalls.mount(str(cover), path, "", syscalls.BIND)
    syscalls.mount("", "/proc", "", syscalls.REMOUNT | syscalls.READ_ONLY | _INERT)  # no write is to vanish unnoticed
    syscalls.unmount("/proc")


def _unless_out_of_reach() -> contextlib.suppress:
    """A path may be gone since it was listed, or lie in a folder that is hidden already."""
    return contextlib.suppress(FileNotFoundError, NotADirectoryError)


def shield_other_processes() -> None:
    """Where there are no namespaces, at least keep the variables and memory of pytest and its parents unreadable.

    Any Landlock ruleset does that, from Linux 5.19 on. This one forbids no file, but like any it ends setuid and
    mounting, which is why it is kept for runs that have a secret.
    """
    with contextlib.suppress(OSError):
        syscalls.keep_capabilities(_HARMLESS_CAPABILITIES.values())
    with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
        handled = struct.pack("=Q", _LANDLOCK_MOVE_BETWEEN_FOLDERS)
        ruleset = syscalls.syscall(syscalls.LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
        opened.callback(os.close, ruleset)
        root = os.open("/", os.O_PATH)
        opened.callback(os.close, root)
        everywhere = struct.pack("=Qi", _LANDLOCK_MOVE_BETWEEN_FOLDERS, root)
        syscalls.syscall(syscalls.LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, everywhere, 0)
        syscalls.prctl(syscalls.SET_NO_NEW_PRIVILEGES, 1)
        syscalls.syscall(syscalls.LANDLOCK_RESTRICT_SELF, ruleset, 0)


def remedy() -> str:
    if Path("/.dockerenv").exists() or Path("/run/.containerenv").exists():
        flags = " ".join(f"--security-opt {name}=unconfined" for name in ("seccomp", "apparmor", "systempaths"))
        return f"This container withholds namespaces: start it with `{flags}` (Podman: `--security-opt unmask=ALL`)."
    for name, withholds, allows in _SETTINGS:
        setting = Path("/proc/sys", *name.split("."))
        if setting.exists() and setting.read_text().strip() == withholds:
            return f"This system withholds user namespaces: run `sudo sysctl -w {name}={allows}`."
    return "This system withholds user, mount or process namespaces: allow them, or run pytest outside its sandbox."
