"""Scalar primitives. `compress` and `expand` are single instructions where those are fast, and look-ups elsewhere."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

from muehle.native.jit import inline
from muehle.native.target import has_fast_bmi2

Pointer = Any
"""The type of an address inside an array. Indexing a pointer costs no check for a negative index."""

signed = cast(Callable[[Any], int], np.int64)
"""Convert an item of any array to a signed 64-bit integer. Numba would mix signed and unsigned ones into floats."""

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba_intrinsic
_I32, _I64 = ir.IntType(32), ir.IntType(64)


def call_llvm(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def address(context: Any, builder: Any, kind: Any, memory: Any, index: Any) -> Any:
    """Emit the code for the address of item `index` of a contiguous array or a pointer."""
    if isinstance(kind, types.Array):
        memory = context.make_array(kind)(context, builder, memory).data
    return builder.gep(memory, [index], inbounds=True)


@intrinsic
def at(typing: Any, memory: Any, index: Any) -> Any:
    """Return a pointer to item `index` of `memory`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return address(context, builder, memory, *arguments)

    return types.CPointer(memory.dtype)(memory, types.int64), generate


@intrinsic
def local_words(typing: Any) -> Any:
    """Reserve eight words on the stack. If loops of a fixed length index them, the compiler keeps them in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, _I64, size=8)

    return types.CPointer(types.int64)(), generate


@intrinsic
def opaque(typing: Any, number: Any) -> Any:
    """Return `number` in a way that the compiler cannot see through. On a counter, this stops a loop being unrolled."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.asm(ir.FunctionType(_I64, [_I64]), "", "=r,0", list(arguments), side_effect=False)

    return types.int64(types.int64), generate


@intrinsic
def prefetch(typing: Any, memory: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(address(context, builder, memory, *arguments), cgutils.voidptr_t)
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), [pointer, _I32(0), _I32(3), _I32(1)])

    return types.void(memory, types.int64), generate


def _atomic(operation: str) -> Callable[..., Any]:
    def typed(typing: Any, words: Any, index: Any, operand: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            word = address(context, builder, words, *arguments[:2])
            return builder.atomic_rmw(operation, word, arguments[2], "monotonic")

        return words.dtype(words, types.int64, words.dtype), generate

    return intrinsic(typed)


# Each changes `words[index]` by an operand, safely among threads, and returns what the word was before.
atomic_or, atomic_add = _atomic("or"), _atomic("add")


@intrinsic
def words_at(typing: Any, location: Any) -> Any:
    """Turn an array's `ctypes.data` into a pointer to its 64-bit words. So a kernel can take any number of arrays."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], _I64.as_pointer())

    return types.CPointer(types.int64)(types.int64), generate


@intrinsic
def items_at(typing: Any, location: Any, kind: Any) -> Any:
    """Make a pointer to the items at an address. Their `kind` is a NumPy type, such as `np.uint8`."""
    pointer = types.CPointer(kind.instance_type)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(types.int64, kind), generate


def record_at(kind: np.dtype[Any]) -> Callable[[int], Any]:
    """Make the function by which compiled code turns an address into a record of this `kind`."""
    record = from_dtype(kind)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(record))

    return intrinsic(lambda typing, location: (record(types.int64), generate))


@intrinsic
def call(typing: Any, location: Any) -> Any:
    """Call the C function at an address. It takes nothing, and returns nothing."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.call(builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])

    return types.void(types.int64), generate


def _ordered_load(fence: str | None, ordering: str) -> Callable[[int], int]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if fence:
            builder.fence(fence)
        return builder.load_atomic(builder.inttoptr(arguments[0], _I64.as_pointer()), ordering, 8)

    return intrinsic(lambda typing, location: (types.int64(types.int64), generate))


def _ordered_store(ordering: str, fence: str | None) -> Callable[[int, int], None]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store_atomic(arguments[1], builder.inttoptr(arguments[0], _I64.as_pointer()), ordering, 8)
        if fence:
            builder.fence(fence)

    return intrinsic(lambda typing, location, word: (types.void(types.int64, types.int64), generate))


# Each of these reads or writes the word at an address that threads share. Neither the compiler nor the CPU may change
# its order with this thread's other reads or writes, in the way that its name says.
load_before_reads, load_after_reads = _ordered_load(None, "acquire"), _ordered_load("acquire", "monotonic")
store_after_writes, store_before_writes = _ordered_store("release", None), _ordered_store("monotonic", "release")


@intrinsic
def load_word(typing: Any, memory: Any, index: Any) -> Any:
    """Read eight bytes at once, as `store_word` writes them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(address(context, builder, memory, *arguments), _I64.as_pointer()), align=1)

    return types.int64(memory, types.int64), generate


@intrinsic
def store_word(typing: Any, memory: Any, index: Any, word: Any) -> Any:
    """Write eight bytes at once. Every CPU that Numba supports puts the low one first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(address(context, builder, memory, *arguments[:2]), _I64.as_pointer())
        builder.store(arguments[2], pointer, align=1)

    return types.void(memory, types.int64, types.int64), generate


@intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest(typing: Any, bits: Any) -> Any:
    """Return the index of the lowest set bit, or 64 if no bit is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def leading_zeros(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _bmi2(instruction: str, width: int = 32) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = [builder.trunc(argument, ir.IntType(width)) for argument in arguments]
        return builder.zext(call_llvm(builder, f"llvm.x86.bmi.{instruction}.{width}", ir.IntType(width), narrow), _I64)

    return intrinsic(lambda typing, bits, mask: (types.int64(types.int64, types.int64), generate))


def _byte_twins() -> tuple[Any, Any, Any]:
    """Build the tables of pext and pdep for one byte, indexed by `mask << 8 | bits`, and of each byte's popcount."""
    mask, bits = np.divmod(np.arange(1 << 16), 256)
    extracted, deposited, taken = (np.zeros_like(mask) for _ in range(3))
    for bit in range(8):
        chosen = mask >> bit & 1
        extracted |= (bits >> bit & chosen) << taken
        deposited |= (bits >> taken & chosen) << bit
        taken += chosen
    return extracted.astype(np.uint8), deposited.astype(np.uint8), taken[::256].astype(np.uint8)


_EXTRACTED, _DEPOSITED, _ONES = _byte_twins()


@inline
def portable_compress(bits: int, mask: int) -> int:
    """Pack the `bits` that lie under the 24-bit `mask` into the low end, as the instruction pext does."""
    low, middle, high = mask & 255, mask >> 8 & 255, mask >> 16 & 255
    packed = signed(_EXTRACTED[high << 8 | bits >> 16 & 255])
    packed = packed << _ONES[middle] | _EXTRACTED[middle << 8 | bits >> 8 & 255]
    return signed(packed << _ONES[low] | _EXTRACTED[low << 8 | bits & 255])


@inline
def portable_expand(bits: int, mask: int) -> int:
    """Spread the low `bits` onto the set bits of the 24-bit `mask`, as the instruction pdep does."""
    low, middle, high = mask & 255, mask >> 8 & 255, mask >> 16 & 255
    rest = bits >> _ONES[low]
    spread = signed(_DEPOSITED[high << 8 | rest >> _ONES[middle] & 255])
    spread = spread << 8 | _DEPOSITED[middle << 8 | rest & 255]
    return signed(spread << 8 | _DEPOSITED[low << 8 | bits & 255])


@inline
def portable_compress_word(bits: int, mask: int) -> int:
    """Pack the `bits` that lie under the 64-bit `mask` into the low end, as the instruction pext does."""
    packed = 0
    for shift in range(56, -8, -8):
        byte = mask >> shift & 255
        packed = signed(packed << _ONES[byte] | _EXTRACTED[byte << 8 | bits >> shift & 255])
    return packed


compress_word: Callable[[int, int], int] = _bmi2("pext", 64) if has_fast_bmi2() else portable_compress_word
compress: Callable[[int, int], int] = _bmi2("pext") if has_fast_bmi2() else portable_compress
expand: Callable[[int, int], int] = _bmi2("pdep") if has_fast_bmi2() else portable_expand
