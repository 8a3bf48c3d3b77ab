"""Working through a plan: each unit starts once its inputs are at hand and a runner has room for it."""

from collections.abc import Callable
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import NamedTuple, Protocol

from muehle.solving.planning.plan import Plan
from muehle.solving.planning.unit import Unit


class News(NamedTuple):
    """What has become of the running units since a runner was last asked."""

    usable: list[Unit]
    """The units whose results others can now use. They are stored at the same time, or later."""
    stored: list[Unit]
    lost: list[Unit]
    """The units that have to run again."""


class Runner(Protocol):
    def start(self, unit: Unit, block: int) -> bool:
        """Start a unit whose large arrays take `block` bytes, if there is room for it. Return whether it started."""

    def collect(self) -> News:
        """Wait briefly for news of the running units."""

    def close(self) -> None:
        """Stop the units that are still running."""


def dependencies(plan: Plan) -> dict[Unit, set[Unit]]:
    """Map each unit of the plan to the units whose results it needs."""
    makers = {sector: unit for unit in plan.units for sector in unit}
    return {unit: {makers[s] for s in plan.solver.inputs(unit) if s in makers} for unit in plan.units}


def run_plan(plan: Plan, runner: Runner, finished: Callable[[Unit], object]) -> None:
    readers, place = plan.readers(), {unit: index for index, unit in enumerate(plan.units)}
    block = cache(partial(plan.solver.block_size, inputs_exist=True))
    graph = TopologicalSorter(dependencies(plan))
    graph.prepare()
    ready, left = list[Unit](), len(plan.units)
    while left:
        # Units start strictly in the plan's order, so that a large one is not starved, and discarding frees the disk as
        # estimated.
        ready = sorted((*ready, *graph.get_ready()), key=place.__getitem__)
        while ready and runner.start(ready[0], block(ready[0])):
            del ready[0]
        usable, stored, lost = runner.collect()
        graph.done(*usable)
        ready, left = ready + lost, left - len(stored)
        for unit in stored:
            plan.solver.finished(unit)
            finished(unit)
            inputs = plan.solver.inputs(unit)
            readers.subtract(inputs)
            for sector in (*unit, *inputs):
                if plan.is_disposable(sector) and not readers[sector]:
                    plan.folder.discard(sector)
