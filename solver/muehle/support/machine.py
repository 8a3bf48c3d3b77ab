"""The cores, memory and disk that this process may really use, containers included."""

import math
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path

from muehle.support.arguments import as_integer
from muehle.support.errors import InputError, quoted

MAX_THREADS = 1024
_SERIAL_SHARE = 0.05
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _cgroup_files(controller: str, *names: str) -> Iterator[list[str]]:
    """Yield the words in the named files, for this process's control group and for each one above it.

    Only Linux has control groups, so other systems yield nothing.
    """
    groups = ["/"]
    with suppress(OSError):
        groups += [line.split(":", 2)[-1] for line in _OWN_CGROUPS.read_text().splitlines()]
    nested = {folder for group in groups for folder in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents)}
    for folder in (root / part for root in (_CGROUPS, _CGROUPS / controller) for part in nested):
        with suppress(OSError):
            yield [word for name in names for word in (folder / name).read_text().split()]


def usable_cores() -> int:
    cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    quotas = (*_cgroup_files("cpu", "cpu.max"), *_cgroup_files("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"))
    cores += [math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdigit()]
    return max(1, min(cores))


def gain(threads: int) -> float:
    """Estimate by Amdahl's law how many times as fast a solve is on `threads` cores as on one."""
    return threads / (1 + _SERIAL_SHARE * (threads - 1))


def as_threads(threads: int | None) -> int | None:
    """Check the number of threads that a caller asks for, and return it. None stays None."""
    return None if threads is None else as_integer("threads", threads, 1, MAX_THREADS)


def total_memory() -> int:
    """Return the bytes of memory that the machine has, or this process's container if that is less."""
    import psutil  # a query need not wait for it

    files = (*_cgroup_files("memory", "memory.max"), *_cgroup_files("memory", "memory.limit_in_bytes"))
    return min([psutil.virtual_memory().total, *(int(limit) for (limit,) in files if limit.isdigit())])


def free_memory() -> int:
    """Return the bytes that no program uses, in the machine and in this process's container.

    Cached files count as free.
    """
    import psutil

    free = [psutil.virtual_memory().available]
    for names in (("memory.max", "memory.current"), ("memory.limit_in_bytes", "memory.usage_in_bytes")):
        for limit, used, *statistics in _cgroup_files("memory", *names, "memory.stat"):
            if limit.isdigit():
                counts = dict(zip(statistics[::2], statistics[1::2], strict=True))
                cached = (
                    counts.get(f"total_{name}", counts.get(name, "0")) for name in ("active_file", "inactive_file")
                )
                free.append(int(limit) - int(used) + sum(map(int, cached)))
    return min(free)


def usable_memory() -> int:
    """Return the bytes that this process can have in all without crowding others out. It can have more if it must."""
    import psutil

    return min(total_memory(), free_memory() + psutil.Process().memory_info().rss)


def free_disk(path: Path) -> int:
    """Return the free bytes on the disk where `path` is, or would be made."""
    existing = next(folder for folder in (path.absolute(), *path.absolute().parents) if os.path.exists(folder))  # noqa: PTH110
    return shutil.disk_usage(existing).free


def parse_size(size: float | str, name: str = "memory") -> int:
    """Convert a size such as 4G, 512 MiB or 1.5GB to bytes. Only KB, MB, GB and TB count in thousands."""
    if isinstance(size, Real) and min(size, sys.maxsize) >= 0:  # that excludes NaN too
        return int(min(size, sys.maxsize))
    match = re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?)\s*(?:([kmgt])(ib|i|b)?|b)?", str(size).strip().lower())
    if not match:
        raise InputError("{name}: {size} is not a size. Write it like 4G or 512M.", name=name, size=quoted(size))
    number, prefix, suffix = match.groups()
    return int(float(number) * (1000 if suffix == "b" else 1024) ** " kmgt".index(prefix or " "))
