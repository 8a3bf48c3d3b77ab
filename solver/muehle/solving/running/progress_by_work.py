"""The progress bar of a solve."""

import threading
import time
from collections import Counter

from tqdm import tqdm

from muehle.solving.planning.plan import Plan
from muehle.solving.planning.unit import Unit
from muehle.support.language import localised
from muehle.support.progress import progress_bar
from muehle.tables import costs

_WARM_UP, _FAIR_SAMPLE = 2e9, 4e9
"""The work at the start that the time left ignores, since it includes compiling; and the further work that must be done
before a time is shown."""


class SolveProgress:
    """A progress bar that advances by estimated work, not by entries: a sliding entry costs several placing ones."""

    def __init__(self, plan: Plan, visible: bool) -> None:
        self._folder, self._tables = plan.folder, len(plan.solved)
        self._work = {unit: int(costs.work(plan.folder, unit)) for unit in plan.units}
        self._done: Counter[Unit] = Counter()
        self._finished, self._entries, self._started = 0, 0.0, time.monotonic()
        self._total, self._work_done = sum(self._work.values()), 0
        self._warm = self._started, 0
        """The time at which the warm-up ended, and the work that was done by then."""
        self._lock = threading.Lock()
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self._bar = progress_bar(plan.folder.variant.name, self._total, visible, bar_format=layout)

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
            so_far = localised(
                "{rate} entries/s, {done}/{all} tables", rate=rate, done=self._finished, all=self._tables
            )
            self._bar.set_postfix_str(self._time_left(cost) + so_far, refresh=False)
            self._bar.update(cost)

    def _time_left(self, new_work: int) -> str:
        """Count `new_work` as done. Return the time left as text, which is empty while it is too early to say."""
        was_warm, now = self._work_done >= _WARM_UP, time.monotonic()
        self._work_done += new_work
        if not was_warm:
            self._warm = now, self._work_done
        since, done_before = self._warm
        if (sample := self._work_done - done_before) < _FAIR_SAMPLE:
            return ""
        seconds = (self._total - self._work_done) * (now - since) / sample
        return localised("{remaining} left", remaining=tqdm.format_interval(seconds)) + ", "
