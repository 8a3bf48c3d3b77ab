"""Each vector primitive against plain NumPy."""

import numba
import numpy as np
import pytest

import muehle
from muehle.native import bits, words
from muehle.native.jit import _OPTIONS
from muehle.solving.compact.kernels.geometry import HUB_BIT_MATRIX, HUB_HIGH_BITS, HUB_LOW_BITS, geometry_of


@numba.njit(**_OPTIONS)
def everything(data, indices, out):
    first, picks = words.load(data, 0), words.load(indices, 0)
    words.store(out, 0, words.look_up(first, picks))
    words.store(out, 4, words.portable_look_up(first, picks))
    words.store(out, 8, words.transpose_bits(first))
    columns = words.transpose_words(first, words.load(data, 4), words.load(data, 8), words.load(data, 12))
    for column in range(4):
        words.store(out, 12 + 4 * column, columns[column])
    out[28] = words.sum_words(words.add_popcounts(words.repeat(1), first))
    out[29], out[30] = bits.compress_word(data[0], data[1]), bits.portable_compress_word(data[0], data[1])


def test_they_equal_their_plain_twins():
    rng = np.random.default_rng(0)
    for _ in range(50):
        data, out = rng.integers(256, size=128, dtype=np.uint8), np.zeros(31, np.int64)
        indices = rng.choice([*range(16), 255], 32).astype(np.uint8)
        everything(data.view(np.int64), indices, out)
        picked = [0 if index == 255 else data[lane // 16 * 16 + index] for lane, index in enumerate(indices.tolist())]
        assert out[:8].view(np.uint8).tolist() == picked * 2
        squares = np.unpackbits(data[:32], bitorder="little").reshape(4, 8, 8)
        assert out[8:12].tobytes() == np.packbits(squares.transpose(0, 2, 1), bitorder="little").tobytes()
        assert np.array_equal(out[12:28].reshape(4, 4), data.view(np.int64).reshape(4, 4).T)
        assert out[28] == 4 + squares.sum()
        value, mask = squares.reshape(4, 64)[:2]
        assert out[29] == out[30] == sum(int(bit) << place for place, bit in enumerate(value[mask == 1]))


@pytest.mark.parametrize("name", ["round", "nine"])
def test_the_matrices_for_gfni_turn_bits_as_the_look_ups_do(name):
    shuffles, values = geometry_of(muehle.load_variant(name)).wing.shuffles, np.arange(256)
    for low, high, matrix in zip(*shuffles[[HUB_LOW_BITS, HUB_HIGH_BITS, HUB_BIT_MATRIX]], strict=True):
        for rows in matrix.reshape(4, 8):
            product = (np.bitwise_count(values[:, None] & rows[::-1]) & 1) @ (1 << np.arange(8))
            assert np.array_equal(product, low[values & 15] | high[values >> 4])
