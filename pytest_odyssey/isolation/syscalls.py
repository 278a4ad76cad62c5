"""This module makes the Linux system calls that Python 3.11 has no function for. Each raises OSError if it fails.

The constants have the names that they have in the manual pages.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Collection

# The namespaces for unshare(2).
CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
CLONE_NEWPID = 0x20000000

# The flags for mount(2) and umount2(2).
MS_RDONLY = 0x1
MS_NOSUID = 0x2
MS_NODEV = 0x4
MS_NOEXEC = 0x8
MS_REMOUNT = 0x20
MS_BIND = 0x1000
MS_REC = 0x4000
MS_SLAVE = 0x80000
_MNT_DETACH = 0x2

# The options for prctl(2).
PR_CAPBSET_DROP = 24
PR_SET_NO_NEW_PRIVS = 38

# The numbers of the calls of landlock(7), which are the same on every architecture.
LANDLOCK_CREATE_RULESET = 444
LANDLOCK_ADD_RULE = 445
LANDLOCK_RESTRICT_SELF = 446

# The structures for capget(2) and capset(2).
_CAPABILITY_VERSION_3 = 0x20080522
_THIS_PROCESS = 0
_CAPABILITY_HEADER = struct.pack("Ii", _CAPABILITY_VERSION_3, _THIS_PROCESS)
_CAPABILITY_SETS = struct.Struct("III")
"""The effective, permitted and inheritable sets. The kernel takes two of these, for capabilities 0-31 and 32-63."""
_CAPABILITY_COUNT = 64

_libc = ctypes.CDLL(None, use_errno=True)


def unshare(flags: int) -> None:
    _call_libc("unshare", flags)


def mount(source: str, target: str, file_system: str, flags: int, options: str = "") -> None:
    arguments = (os.fsencode(source), os.fsencode(target), file_system.encode(), flags, options.encode())
    _call_libc("mount", *arguments, path=target)


def unmount(target: str) -> None:
    _call_libc("umount2", os.fsencode(target), _MNT_DETACH, path=target)


def prctl(option: int, value: int) -> None:
    _call_libc("prctl", option, value, 0, 0, 0)


def syscall(number: int, *arguments: bytes | int | None) -> int:
    return _call_libc("syscall", number, *arguments)


def keep_capabilities(kept: Collection[int]) -> None:
    """Give up all other capabilities, also for any program that we start. Only numbers below 32 can be kept."""
    for capability in range(_CAPABILITY_COUNT):
        if capability not in kept:
            _drop_from_bounding_set(capability)

    current = ctypes.create_string_buffer(2 * _CAPABILITY_SETS.size)
    _call_libc("capget", _CAPABILITY_HEADER, current)
    effective, permitted, inheritable = _CAPABILITY_SETS.unpack_from(current.raw)
    mask = sum(1 << capability for capability in kept)
    lower_half = _CAPABILITY_SETS.pack(effective & mask, permitted & mask, inheritable & mask)
    upper_half = _CAPABILITY_SETS.pack(0, 0, 0)
    _call_libc("capset", _CAPABILITY_HEADER, lower_half + upper_half)


def _drop_from_bounding_set(capability: int) -> None:
    try:
        prctl(PR_CAPBSET_DROP, capability)
    except OSError as error:
        if error.errno != errno.EINVAL:  # which says that the kernel has no capability of this number
            raise


def _call_libc(function: str, *arguments: object, path: str | None = None) -> int:
    # ctypes would pass a Python int as a C int, where the kernel reads a long.
    c_arguments = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(_libc, function)(*c_arguments)
    if result < 0:
        error_number = ctypes.get_errno()
        raise OSError(error_number, f"{function}: {os.strerror(error_number)}", path)
    return result
