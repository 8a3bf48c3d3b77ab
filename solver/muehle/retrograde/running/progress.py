"""The progress bar of a solve."""

import threading
import time
from collections import Counter

from tqdm import tqdm

from muehle.retrograde.planning.plan import Plan
from muehle.retrograde.planning.unit import Unit
from muehle.support.language import words
from muehle.support.progress import progress_bar


class SolveProgress:
    """It advances by estimated work, not by entries: a sliding entry costs four times a placing one."""

    def __init__(self, plan: Plan, visible: bool) -> None:
        self._folder, self._tables = plan.folder, len(plan.solved)
        self._work = {unit: int(plan.solver.work(unit)) for unit in plan.units}
        self._done: Counter[Unit] = Counter()
        self._finished, self._entries, self._started = 0, 0.0, time.monotonic()
        self._lock = threading.Lock()
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, " + words("{remaining} left") + "{postfix}"
        self._bar = progress_bar(plan.folder.variant.name, sum(self._work.values()), visible, bar_format=layout)

    def report(self, unit: Unit, work: float) -> None:
        self._advance(unit, int(work))

    def finish(self, unit: Unit) -> None:
        self._finished += len(unit)
        self._advance(unit, self._work[unit])

    def close(self) -> None:
        self._bar.close()

    def _advance(self, unit: Unit, cost: int) -> None:
        with self._lock:
            cost = min(cost, self._work[unit] - self._done[unit])
            self._done[unit] += cost
            self._entries += sum(map(self._folder.entries, unit)) * cost / self._work[unit]
            rate = tqdm.format_sizeof(self._entries / max(time.monotonic() - self._started, 1e-3))
            so_far = words("{rate} entries/s, {done}/{all} tables", rate=rate, done=self._finished, all=self._tables)
            self._bar.set_postfix_str(so_far, refresh=False)
            self._bar.update(cost)
