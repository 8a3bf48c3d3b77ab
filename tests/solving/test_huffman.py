"""The solver's own encoder and decoder, against zlib and the table's reader."""

import random
import zlib

import h5py
import numpy as np
import pytest

import muehle
from muehle import DamagedTableError, Sector
from muehle.solving.full.captures.reading import ChunkReader
from muehle.solving.full.huffman.decoding import BLOCKS, decode, new_decoding_scratch
from muehle.solving.full.huffman.encoding import encode, new_huffman_scratch
from muehle.solving.full.huffman.streams import Compressor, adler32
from muehle.tables.chunks import PACKED_BYTES
from muehle.tables.full.folder import FullFolder

SIZES = [2, 3, 5, 1001, 65535, 65536]


def noise(size, seed):
    """Bytes that are all equally common, only two, or so uneven that their codes have to be shortened."""
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(size), np.arange(size) % 2, rng.geometric(0.4, size) + np.arange(size) % 2 * 64
    return kinds[seed % 3].astype(np.uint8)


def encoded(data):
    out = np.zeros(PACKED_BYTES, np.uint8)
    return out[: encode(data, new_huffman_scratch(), out)]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("seed", range(3))
def test_zlib_inflates_what_the_encoder_writes(size, seed):
    data = noise(size, seed)
    chunks = np.array([data, np.zeros_like(data)])  # the encoder leaves the second to ISA-L
    streams = Compressor().compress(chunks, np.empty((2, PACKED_BYTES), np.uint8))
    assert list(map(zlib.decompress, streams)) == list(map(bytes, chunks))
    assert encoded(data).tobytes() == bytes(streams[0])[2:-4]


@pytest.mark.parametrize("size", SIZES)
def test_the_checksum_is_that_of_zlib_even_for_the_greatest_bytes(size):
    data = np.full(size, 255, np.uint8)
    assert adler32(data, np.empty(64, np.uint32)) == zlib.adler32(data)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("foreign", [0, BLOCKS - 1])
def test_the_decoder_reads_our_blocks_and_declines_one_of_zlib(size, foreign):
    data, scratch = [noise(size, seed) for seed in range(BLOCKS)], new_decoding_scratch()
    blocks = [encoded(part) for part in data]
    blocks[foreign] = np.frombuffer(zlib.compress(data[foreign].tobytes(), wbits=-15), np.uint8)
    for place, block in zip(scratch.blocks, blocks, strict=True):
        place[: len(block)] = block
    decode(scratch, size)
    assert scratch.sizes.tolist() == [len(block) * (index != foreign) for index, block in enumerate(blocks)]
    assert all(np.array_equal(scratch.out[index, :size], data[index]) for index in range(BLOCKS) if index != foreign)


def test_chunks_in_any_order_are_those_of_the_plain_reader(db):
    with FullFolder(muehle.load_variant("nine"), db).open_values(Sector(3, 4)) as table:
        order, reader = list(range(-(-table.entries // table.values.length))) * 2, ChunkReader(table)
        assert len(order) > 2 * BLOCKS
        random.Random(0).shuffle(order)
        for first in order:
            run = range(first, min(first + BLOCKS, len(order) // 2))
            right = np.concatenate([table.values.chunk(index) for index in run])
            assert np.array_equal(reader.read(first)[: len(right)], right)


def test_a_flipped_bit_in_a_chunk_gives_an_error_or_the_right_values(own_db):
    folder, sector = FullFolder(muehle.load_variant("five"), own_db), Sector(5, 4)
    with h5py.File(folder.file(sector)) as file:
        place = file["values"].id.get_chunk_info(0)
    with folder.open_values(sector) as table:
        right, good = np.concatenate(list(table.values.chunks())[:BLOCKS]), folder.file(sector).read_bytes()
        table.values.chunk = None  # the solver's decoder alone has to read it
        assert np.array_equal(ChunkReader(table).read(0)[: len(right)], right)
    rng, refused = random.Random(0), 0
    header, end = rng.sample(range(1200), 150), range(8 * place.size - 48, 8 * place.size)
    for bit in (*header, *rng.sample(range(8 * place.size), 150), *end):
        damaged = bytearray(good)
        damaged[place.byte_offset + bit // 8] ^= 1 << bit % 8
        folder.file(sector).write_bytes(damaged)
        try:
            with folder.open_values(sector) as table:
                assert np.array_equal(ChunkReader(table).read(0)[: len(right)], right)
        except DamagedTableError as error:
            refused += str(folder.file(sector)) in str(error)
    assert refused > 320
