"""Running one of our modules as a second process, which ends when the first one does."""

import os
import runpy
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from muehle.support.machine import usable_cores


@contextmanager
def run_beside(module: str, *, waits: bool) -> Iterator[None]:
    """Run a module as a silent program during the block, if there is a second core. Numba compiles on just one.

    At the block's normal end, either it `waits` for the program or that is killed. If it fails, only time is lost.
    """
    # In an application that embeds Python or has been frozen, the executable is missing or is that application.
    has_python = sys.executable and not getattr(sys, "frozen", False)
    with ExitStack() as stack:
        process = None
        with suppress(OSError):
            if has_python and usable_cores() > 1:
                command, nowhere = [sys.executable, "-P", "-m", __name__, module], subprocess.DEVNULL
                process = stack.enter_context(
                    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere)
                )
                stack.callback(process.kill)
        yield
        if process and waits:
            process.wait()


def _end_with_the_parent(pipe: int) -> None:
    """Exit once the pipe from the parent closes. The system closes it even if the parent is killed."""
    os.read(pipe, 1)
    os._exit(1)


if __name__ == "__main__":
    # On Windows, a read that waits on standard input itself would block the loading of some libraries.
    threading.Thread(target=_end_with_the_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    runpy.run_module(sys.argv[1], run_name="__main__")
