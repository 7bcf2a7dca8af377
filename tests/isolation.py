"""A network namespace of the tests' own, with loopback alone, so that nothing leaves it."""

import ctypes
import fcntl
import os
import shutil
import socket
import struct
from contextlib import contextmanager
from pathlib import Path

import pytest

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE, MNT_DETACH = 1, 32, 4096, 16384, 1 << 18, 2
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
# Where `.ci/run` puts programs from conda-forge, and Debian its servers.
PLACES = [str(Path(__file__).parents[1] / ".peers/bin"), "/usr/sbin"]


def leave_the_network():
    """Some systems let only root do this. The tests that need it are then skipped."""
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | CLONE_NEWNS | (CLONE_NEWUSER if user else 0)):
        return
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    ctypes.CDLL(None).mount(None, b"/", None, MS_REC | MS_PRIVATE, None)
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def lacking(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def need_isolation(what):
    if [interface for _, interface in socket.if_nameindex() if _is_up(interface)] != ["lo"]:
        lacking(f"{what} needs a namespace of its own, which this user may not make")


@contextmanager
def mounted(folder, size=None):
    """A small disk there, or else the folder itself made read-only."""
    need_isolation("a mount")
    libc, place = ctypes.CDLL(None), bytes(folder)
    if size:
        assert libc.mount(b"tmpfs", place, b"tmpfs", 0, b"size=%d" % size) == 0
    else:
        assert libc.mount(place, place, None, MS_BIND, None) == 0
        assert libc.mount(None, place, None, MS_BIND | MS_REMOUNT | MS_RDONLY, None) == 0
    try:
        yield folder
    finally:
        libc.umount2(place, MNT_DETACH)


def program(name, origin):
    """The path of a real peer, which is started only where it can reach nothing else."""
    need_isolation(name)
    found = shutil.which(name, path=os.pathsep.join([*PLACES, os.environ["PATH"]]))
    return found or lacking(f"{name} is not installed; it comes from {origin}")


def _is_up(interface):
    with socket.socket() as control:
        reply = fcntl.ioctl(control, SIOCSIFFLAGS - 1, struct.pack("16s24x", interface.encode()))
    return struct.unpack_from("H", reply, 16)[0] & IFF_UP
