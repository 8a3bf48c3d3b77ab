"""Queries: a cold start, the batch, and the server under load."""

import http.client
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil

import muehle
from common import MUEHLE, measure
from muehle.support.formatting import memory_size


def _positions(count: int) -> list[muehle.Position]:
    muehle.solve("six")
    with muehle.open_database("six") as six:
        return list(muehle.sample(six, count, seed=0).positions())


@click.command()
def batch() -> None:
    """`query --batch --values-only` on six as a whole process, with some lines and with ten times as many."""
    lines = [f"{position}\n" for position in _positions(500_000)]
    with tempfile.TemporaryDirectory() as scratch:
        for count in (len(lines) // 10, len(lines)):
            Path(scratch, "in").write_text("".join(lines[:count]))
            cost = measure([*MUEHLE, "query", "six", "--batch", Path(scratch, "in"), "--values-only"])
            rate, memory = count / cost.seconds, memory_size(cost.peak_memory)
            print(f"{count:,} lines: {cost.seconds:.1f} s, {rate:,.0f} a second, {memory}")


@click.command()
@click.option("--clients", default=16)
@click.option("--seconds", default=30)
def serve(clients: int, seconds: int) -> None:
    """Clients that each ask `muehle serve` for one random position of six after another, on loopback."""
    requests_per_second(sys.executable, clients, seconds, "six", _positions(50_000))


def requests_per_second(python: str, clients: int, seconds: int, variant: str, positions: Sequence[object]) -> float:
    paths = [f"/api/{variant}?position={position}" for position in positions]

    def client(number: int) -> list[tuple[int, float]]:
        connection, replies = http.client.HTTPConnection("127.0.0.1", port), []
        for path in paths[number::clients]:
            if (started := time.perf_counter()) > end:
                break
            connection.request("GET", path)
            with connection.getresponse() as response:
                response.read()
                replies.append((response.status, time.perf_counter() - started))
        return replies

    with psutil.Popen([python, "-m", "muehle", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
            end, memory = time.perf_counter() + seconds, []
            with ThreadPoolExecutor(clients) as pool:
                running = pool.map(client, range(clients))
                for _ in range(3):
                    time.sleep(seconds / 3)
                    memory.append(memory_size(server.memory_info().rss))
                statuses, times = zip(*(reply for replies in running for reply in replies), strict=True)
        finally:
            server.terminate()
    median, worst = (statistics.quantiles(times, n=100)[n] * 1e3 for n in (49, 98))
    print(f"{len(times) / seconds:.0f} requests a second, {len(times) - statuses.count(200)} errors, ", end="")
    print(f"median {median:.0f} ms, 99th percentile {worst:.0f} ms; memory by thirds: {', '.join(memory)}")
    return len(times) / seconds
