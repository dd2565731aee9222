"""Limits that the kernel enforces, where the arena has been given a cgroup (v2) of its own."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from euchre_server.amounts import MEGABYTE
from euchre_server.hosting.settings import HostingSettings

_CONTROLLERS = ("cpu", "memory", "pids")
# A cgroup that shares out its resources may hold no process, so the arena moves down into this.
_ARENA = "euchre-arena"
_PERIOD_MICROSECONDS = 100_000
# bubblewrap has a process outside the sandbox and one inside.
_BUBBLEWRAP_PROCESSES = 2


class NotDelegated(Exception):
    """Says why the arena cannot use cgroups."""


def own_cgroup() -> Path:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            if line.startswith("0::/"):
                return Path("/sys/fs/cgroup", line.removeprefix("0::/"))
    return Path("/sys/fs/cgroup")


def claim(own: Path) -> Path:
    """The cgroup in which to make the sandboxes' own. Raises NotDelegated."""
    folder = own.parent if own.name == _ARENA else own
    try:
        offered = (folder / "cgroup.controllers").read_text().split()
    except OSError:
        raise NotDelegated("this machine does not use cgroup v2") from None
    if lacking := [name for name in _CONTROLLERS if name not in offered]:
        raise NotDelegated(f"the arena's cgroup has no {' or '.join(lacking)} controller")
    try:
        members = (folder / "cgroup.procs").read_text().split()
        if not all(_is_ours(int(pid)) for pid in members):
            raise NotDelegated("the arena shares its cgroup with other processes")
        (folder / _ARENA).mkdir(exist_ok=True)
        for pid in members:
            with suppress(ProcessLookupError):
                (folder / _ARENA / "cgroup.procs").write_text(pid)
        (folder / "cgroup.subtree_control").write_text(" ".join(f"+{c}" for c in _CONTROLLERS))
    except OSError as error:
        raise NotDelegated(f"the arena may not divide its cgroup ({error.strerror})") from None
    for left in folder.glob("sandbox-*-*"):
        if not Path("/proc", left.name.split("-")[1]).exists():
            with suppress(OSError):
                left.rmdir()
    return folder


def _is_ours(pid: int) -> bool:
    """Whether it is this process or descends from it."""
    while pid and pid != os.getpid():
        try:
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
        except OSError:
            return False
    return bool(pid)


class Cgroup:
    """One sandbox's. A process joins it by writing to `door`."""

    def __init__(self, parent: Path, settings: HostingSettings) -> None:
        self._folder = parent / f"sandbox-{os.getpid()}-{secrets.token_hex(4)}"
        self.door = self._folder / "cgroup.procs"
        quota = max(1000, round(settings.cpus * _PERIOD_MICROSECONDS))
        limits = {
            "memory.max": settings.memory_mb * MEGABYTE,
            "memory.oom.group": 1,
            "pids.max": settings.processes + _BUBBLEWRAP_PROCESSES,
            "cpu.max": f"{quota} {_PERIOD_MICROSECONDS}",
        }
        self._folder.mkdir()
        try:
            for name, value in limits.items():
                (self._folder / name).write_text(str(value))
        except OSError:
            self.remove()
            raise
        # A kernel that does not account for swap has no such file.
        with suppress(OSError):
            (self._folder / "memory.swap.max").write_text("0")

    def cpu_seconds(self) -> float:
        return self._count("cpu.stat", "usage_usec") / 1e6

    def ran_out_of_memory(self) -> bool:
        return self._count("memory.events", "oom_kill") > 0

    def ran_out_of_processes(self) -> bool:
        return self._count("pids.events", "max") > 0

    def remove(self) -> None:
        # One that is still busy is left for the next arena's `claim`.
        with suppress(OSError):
            self._folder.rmdir()

    def _count(self, file: str, key: str) -> int:
        try:
            words = (self._folder / file).read_text().split()
        except OSError:
            return 0
        return int(dict(zip(words[::2], words[1::2], strict=False)).get(key, 0))
