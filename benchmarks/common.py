"""Running a command and measuring it."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

MUEHLE = [sys.executable, "-m", "muehle"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_memory: int
    """Resident bytes, sampled, of the process itself."""


def _move(process: psutil.Process, core: int) -> None:
    for thread in process.threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, {core})


def measure(command: Sequence[object], env: dict[str, str] | None = None, seat: int | None = None) -> Cost:
    """Run `command` to its end. Its CPU time includes that of the processes that it waits for.

    Commands in the seats 0 and 1 exchange two cores four times a second, because those are rarely equally fast.
    """
    started, peak, cpu = time.perf_counter(), 0, 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), env=os.environ | (env or {}), **quiet) as process:
        # Until it is reaped, a process that has ended still reports its times.
        try:
            while True:
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:4])
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                if seat is not None:
                    _move(process, sorted(os.sched_getaffinity(0))[(seat + int(4 * time.monotonic())) % 2])
                time.sleep(min(0.05, (time.perf_counter() - started) / 100))
        except psutil.NoSuchProcess:
            pass
        seconds = time.perf_counter() - started
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, cpu, peak)
