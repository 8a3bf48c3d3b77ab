"""The two choices that the file format fixes: the point order and the size of a chunk."""

import tempfile
import time
from dataclasses import replace
from unittest import mock

import click
from isal import isal_zlib

import muehle
from muehle.tables.chunks import zlib_stream
from muehle.tables.full import layout
from muehle.tables.full.folder import FullFolder

POSITION = "W:Wa1,d2,g4,a7,d7:Bb2,c5,f6,e3:H1,1"
"""It needs the endgames of nine up to 6 stones against 5, and the placements that lead to them."""


@click.command()
def point_order() -> None:
    """Solve part of nine on one thread in the format's point order, in its reverse, and in the order of names."""
    chosen = layout._point_order
    # Another order gives other digests, which the catalogue would refuse.
    uncatalogued = replace(muehle.load_variant("nine"), name="reordered")
    orders = {
        "the format's": chosen,
        "reversed": lambda variant, group: chosen(variant, group)[::-1],
        "by name": lambda variant, group: sorted(chosen(variant, group)),
    }
    with tempfile.TemporaryDirectory() as scratch:
        muehle.solve("five", scratch)
    for name, order in orders.items():
        with tempfile.TemporaryDirectory() as scratch, mock.patch.object(layout, "_point_order", order):
            layout.layout_of.cache_clear()
            started = time.process_time()
            muehle.solve(uncatalogued, scratch, position=POSITION, threads=1, compact=False)
            print(f"{name}: {time.process_time() - started:.1f} CPU-s")
    layout.layout_of.cache_clear()


@click.command()
def chunk_size() -> None:
    """Compress a table of nine in chunks of several sizes, and time what a probe has to inflate."""
    muehle.solve("nine", position=POSITION, compact=False)
    with FullFolder(muehle.load_variant("nine")).open_values(muehle.Sector(6, 5)) as table:
        values = table.whole("values")
    for size in (4 << 10, 16 << 10, 64 << 10, 256 << 10):
        chunks = [zlib_stream(values[start : start + size]) for start in range(0, len(values), size)]
        started = time.perf_counter()
        for chunk in chunks:
            isal_zlib.decompress(chunk, bufsize=size)
        seconds, share = time.perf_counter() - started, sum(map(len, chunks)) / len(values)
        print(f"{size >> 10} KiB: {share:.3f} bytes and {seconds / len(values) * 1e9:.1f} ns an entry, ", end="")
        print(f"{seconds / len(chunks) * 1e6:.0f} us a chunk")
