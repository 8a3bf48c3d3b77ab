"""Vectors of 32 unsigned integers, as a type for kernels.

They are plain LLVM vectors, so one source compiles to AVX-512, AVX2, SSE2 or NEON. The operators + - & | ^ ~ work
lane by lane and wrap; == != < > give a mask; an integer on the right stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from muehle.native.bits import address, call_llvm, intrinsic

LANES = 32
Lanes = Any


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes{bits}")


_MASK = LanesType(1)


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


def _indices(indices: list[int]) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(indices)), indices)


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, _vector(kind.bits))


register_model(LanesType)(_Model)


def _spread(context: Any, builder: Any, value: Any, kind: Any, bits: int) -> Any:
    """Emit the code that turns `value` into lanes of `bits` bits.

    An integer fills all lanes, and lanes stay as they are.
    """
    if isinstance(kind, LanesType):
        return value
    item = context.cast(builder, value, kind, types.Integer.from_bitwidth(bits, signed=False))
    single = builder.insert_element(ir.Constant(_vector(bits), ir.Undefined), item, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, _indices([0] * LANES))


def _binary(function: Any, emit: Callable[[Any, Any, Any], Any], result: LanesType | None = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = isinstance(left, LanesType) and (right == left or isinstance(right, types.Integer))
        return (result or left) if fits else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = signature.args
        return emit(builder, arguments[0], _spread(context, builder, arguments[1], right, left.bits))

    type_callable(function)(lambda context: typer)
    for right in (LanesType, types.Integer):
        lower_builtin(function, LanesType, right)(lower)


def _compare(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.icmp_unsigned(sign, left, right)


def _choose(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.select(builder.icmp_unsigned(sign, left, right), left, right)


def maximum(left: Lanes, right: Lanes | int) -> Lanes:
    raise TypeError("only kernels can call this")


def minimum(left: Lanes, right: Lanes | int) -> Lanes:
    raise TypeError("only kernels can call this")


for _name in ("add", "sub", "and_", "or_", "xor"):
    for _function in (getattr(operator, _name), getattr(operator, "i" + _name.rstrip("_"))):
        _binary(_function, getattr(ir.IRBuilder, _name))
for _function, _sign in ((operator.eq, "=="), (operator.ne, "!="), (operator.lt, "<"), (operator.gt, ">")):
    _binary(_function, _compare(_sign), _MASK)
_binary(maximum, _choose(">"))
_binary(minimum, _choose("<"))
type_callable(operator.invert)(lambda context: lambda lanes: lanes if isinstance(lanes, LanesType) else None)
lower_builtin(operator.invert, LanesType)(lambda context, builder, signature, arguments: builder.not_(arguments[0]))


@intrinsic
def load(typing: Any, memory: Any, index: Any) -> Any:
    """Load the 32 items of `memory` from `index` on, one to a lane."""
    bits = memory.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.bitcast(address(context, builder, memory, *arguments), _vector(bits).as_pointer())
        return builder.load(pointer, align=1)

    return LanesType(bits)(memory, types.int64), generate


@intrinsic
def store(typing: Any, memory: Any, index: Any, lanes: Any) -> Any:
    kind = LanesType(memory.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(address(context, builder, memory, *arguments[:2]), _vector(kind.bits).as_pointer())
        builder.store(arguments[2], pointer, align=1)

    return types.void(memory, types.int64, kind), generate


@intrinsic
def filled(typing: Any, memory: Any, value: Any) -> Any:
    """Make lanes that are as wide as the items of `memory`, and all hold `value`."""
    bits = memory.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(context, builder, arguments[1], types.int64, bits)

    return LanesType(bits)(memory, types.int64), generate


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Select `chosen` in the lanes of `mask`, and `otherwise` in the rest. One of the two may be an integer."""
    kind = chosen if isinstance(chosen, LanesType) else otherwise

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        both = [_spread(context, builder, arguments[n], signature.args[n], kind.bits) for n in (1, 2)]
        return builder.select(arguments[0], *both)

    return kind(_MASK, chosen, otherwise), generate


@intrinsic
def lanes_below(typing: Any, count: Any) -> Any:
    """Return the mask of the first `count` lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = ir.Constant(_vector(8), list(range(LANES)))
        return builder.icmp_signed("<", numbers, _spread(context, builder, arguments[0], types.int64, 8))

    return _MASK(types.int64), generate


@intrinsic
def mask_bits(typing: Any, mask: Any) -> Any:
    """Convert a mask to an integer, with lane 0 in bit 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_MASK), generate


@intrinsic
def least(typing: Any, lanes: Any) -> Any:
    """Return the least value in any lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.umin.v{LANES}i{lanes.bits}"
        return builder.zext(call_llvm(builder, name, ir.IntType(lanes.bits), list(arguments)), ir.IntType(64))

    return types.int64(lanes), generate


@intrinsic
def interleave(typing: Any, left: Any, right: Any) -> Any:
    """Interleave two vectors as left[0], right[0], left[1], right[1] and so on, and return that as two vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        order = [lane + side for lane in range(LANES) for side in (0, LANES)]
        halves = [builder.shuffle_vector(*arguments, _indices(order[n : n + LANES])) for n in (0, LANES)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(left, 2)(left, left), generate


@intrinsic
def split(typing: Any, pairs: Any) -> Any:
    """Split each lane into its low and its high half, and return a vector of each."""
    half = LanesType(pairs.bits // 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        high = builder.lshr(arguments[0], ir.Constant(_vector(pairs.bits), [half.bits] * LANES))
        halves = [builder.trunc(part, _vector(half.bits)) for part in (arguments[0], high)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(half, 2)(pairs), generate


@intrinsic
def join(typing: Any, low: Any, high: Any) -> Any:
    """Join the `low` and `high` halves into lanes of twice the width. This is the inverse of `split`."""
    bits = 2 * low.bits

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = [builder.zext(half, _vector(bits)) for half in arguments]
        return builder.or_(halves[0], builder.shl(halves[1], ir.Constant(_vector(bits), [low.bits] * LANES)))

    return LanesType(bits)(low, low), generate


@intrinsic
def low_bytes(typing: Any, lanes: Any) -> Any:
    return LanesType(8)(lanes), lambda context, builder, signature, arguments: builder.trunc(arguments[0], _vector(8))
