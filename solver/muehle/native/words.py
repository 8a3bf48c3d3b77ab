"""Vectors of four 64-bit words, for kernels that treat each word as 8 by 8 bits.

They are the 32 byte lanes of `lanes`, so the operators & | ^ ~ work on them. `look_up` is one instruction on x86
(pshufb) and two on ARM (tbl), and has a portable twin. `multiply_bits` needs GFNI, so its callers have another way too.
All else is plain LLVM.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from muehle.native.bits import address, call_llvm, intrinsic
from muehle.native.jit import inline
from muehle.native.lanes import LanesType
from muehle.native.target import byte_shuffle, has_gfni

WORDS = 4
Words = Any
HAS_GFNI = has_gfni()

_TYPE = LanesType(8)
_DIAGONAL = int.from_bytes(bytes(1 << bit for bit in range(8)), "little", signed=True)
_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_AS_BYTES, _AS_WORDS, _HALF = ir.VectorType(_I8, 32), ir.VectorType(_I64, WORDS), ir.VectorType(_I8, 16)


def _pick(builder: Any, left: Any, right: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_I32, len(indices)), indices))


def _repeated(builder: Any, word: Any) -> Any:
    single = builder.insert_element(ir.Constant(_AS_WORDS, ir.Undefined), word, _I32(0))
    return _pick(builder, single, single, [0] * WORDS)


@intrinsic
def load(typing: Any, memory: Any, index: Any) -> Any:
    """Load the 32 bytes that start at item `index` of `memory`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.bitcast(address(context, builder, memory, *arguments), _AS_BYTES.as_pointer())
        return builder.load(pointer, align=1)

    return _TYPE(memory, types.int64), generate


@intrinsic
def store(typing: Any, memory: Any, index: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(address(context, builder, memory, *arguments[:2]), _AS_BYTES.as_pointer())
        builder.store(arguments[2], pointer, align=1)

    return types.void(memory, types.int64, _TYPE), generate


@intrinsic
def repeat(typing: Any, word: Any) -> Any:
    """Make a vector that holds `word` four times."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(_repeated(builder, arguments[0]), _AS_BYTES)

    return _TYPE(types.int64), generate


@intrinsic
def expand_bits(typing: Any, bits: Any) -> Any:
    """Expand each of the lowest four `bits` into a word: all ones if the bit is set, and else all zeros."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.and_(_repeated(builder, arguments[0]), ir.Constant(_AS_WORDS, [1, 2, 4, 8]))
        is_set = builder.icmp_unsigned("!=", chosen, ir.Constant(_AS_WORDS, None))
        return builder.bitcast(builder.sext(is_set, _AS_WORDS), _AS_BYTES)

    return _TYPE(types.int64), generate


@intrinsic
def any_bit(typing: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        merged = call_llvm(builder, "llvm.vector.reduce.or.v4i64", _I64, [builder.bitcast(arguments[0], _AS_WORDS)])
        return builder.icmp_unsigned("!=", merged, _I64(0))

    return types.boolean(_TYPE), generate


def _shift(operation: str) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.bitcast(arguments[0], _AS_WORDS)
        return builder.bitcast(getattr(builder, operation)(words, _repeated(builder, arguments[1])), _AS_BYTES)

    return intrinsic(lambda typing, words, count: (_TYPE(_TYPE, types.int64), generate))


# Each shifts every word by a count of bits.
shift_up, shift_down = _shift("shl"), _shift("lshr")


def _portable_half(builder: Any, table: Any, indices: Any) -> Any:
    found = ir.Constant(_HALF, ir.Undefined)
    within = builder.and_(indices, ir.Constant(_HALF, [15] * 16))
    for lane in map(_I32, range(16)):
        item = builder.extract_element(table, builder.extract_element(within, lane))
        found = builder.insert_element(found, item, lane)
    zeros = ir.Constant(_HALF, None)
    return builder.select(builder.icmp_signed("<", indices, zeros), zeros, found)


def _look_up(extension: str | None) -> Callable[..., Any]:
    instruction = {"ssse3": "llvm.x86.ssse3.pshuf.b.128", "neon": "llvm.aarch64.neon.tbl1.v16i8"}.get(extension or "")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if extension == "avx2":
            return call_llvm(builder, "llvm.x86.avx2.pshuf.b", _AS_BYTES, list(arguments))
        halves = []
        for first in (0, 16):
            parts = [_pick(builder, vector, vector, list(range(first, first + 16))) for vector in arguments]
            halves.append(
                call_llvm(builder, instruction, _HALF, parts) if instruction else _portable_half(builder, *parts)
            )
        return _pick(builder, halves[0], halves[1], list(range(32)))

    return intrinsic(lambda typing, table, indices: (_TYPE(_TYPE, _TYPE), generate))


look_up = _look_up(byte_shuffle())
"""Shuffle bytes: in `look_up(table, indices)`, an index from 0 to 15 picks a byte from its own half of `table`.

The index 255 picks zero.
"""
portable_look_up = _look_up(None)


@intrinsic
def transpose_words(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Transpose the 4 by 4 matrix of words whose rows are these four vectors, and return its columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = [builder.bitcast(row, _AS_WORDS) for row in arguments]
        pairs = [_pick(builder, rows[n], rows[n + 1], order) for n in (0, 2) for order in ([0, 4, 2, 6], [1, 5, 3, 7])]
        columns = [
            _pick(builder, pairs[n], pairs[n + 2], order) for order in ([0, 1, 4, 5], [2, 3, 6, 7]) for n in (0, 1)
        ]
        return context.make_tuple(builder, signature.return_type, [builder.bitcast(c, _AS_BYTES) for c in columns])

    return types.UniTuple(_TYPE, 4)(_TYPE, _TYPE, _TYPE, _TYPE), generate


@intrinsic
def multiply_bits(typing: Any, words: Any, matrices: Any) -> Any:
    """Multiply each byte of `words` by the 8 by 8 bits of the same word of `matrices`. This needs `HAS_GFNI`.

    Bit j of a result is the parity of the bits that the byte shares with byte 7 - j of the matrix.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call_llvm(builder, "llvm.x86.vgf2p8affineqb.256", _AS_BYTES, [*arguments, _I8(0)])

    return _TYPE(_TYPE, _TYPE), generate


@intrinsic
def _reverse_bytes(typing: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _pick(builder, arguments[0], arguments[0], [byte ^ 7 for byte in range(8 * WORDS)])

    return _TYPE(_TYPE), generate


@inline
def _swap_bits(words: Words, mask: int, distance: int) -> Words:
    """Exchange the bits of `mask` with those `distance` above them."""
    differing = (words ^ shift_down(words, distance)) & repeat(mask)
    return words ^ differing ^ shift_up(differing, distance)


@inline
def transpose_bits(words: Words) -> Words:
    """Transpose each word as 8 by 8 bits, so that bit j of byte i goes to bit i of byte j.

    Without GFNI that takes three steps, in which the squares of 2, 4 and 8 bits a side each exchange two corners.
    """
    if HAS_GFNI:
        return multiply_bits(repeat(_DIAGONAL), _reverse_bytes(words))
    words = _swap_bits(words, 0x00AA00AA00AA00AA, 7)
    words = _swap_bits(words, 0x0000CCCC0000CCCC, 14)
    return _swap_bits(words, 0x00000000F0F0F0F0, 28)


@intrinsic
def add_popcounts(typing: Any, totals: Any, words: Any) -> Any:
    """Add to each word of `totals` the number of set bits in the same word of `words`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        totals, words = (builder.bitcast(argument, _AS_WORDS) for argument in arguments)
        return builder.bitcast(
            builder.add(totals, call_llvm(builder, "llvm.ctpop.v4i64", _AS_WORDS, [words])), _AS_BYTES
        )

    return _TYPE(_TYPE, _TYPE), generate


@intrinsic
def sum_words(typing: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call_llvm(builder, "llvm.vector.reduce.add.v4i64", _I64, [builder.bitcast(arguments[0], _AS_WORDS)])

    return types.int64(_TYPE), generate
