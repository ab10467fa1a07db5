"""Explicit vector instructions for Numba: a value of several floats, and pointers to such values.

The instructions are generic LLVM, which becomes AVX-512, AVX2, NEON or SSE as the CPU allows.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model, typeof_impl

from gramvec._base.arrays import Floats
from gramvec._native.intrinsics import CACHE_LINE
from gramvec._native.jit import intrinsic, operation
from gramvec._native.numba_internals import cgutils, cpu_features

HAS_AVX512 = "+avx512f" in cpu_features()
LANES = 16 if HAS_AVX512 else 8
_QUARTET = 4  # Shuffles within this many lanes are the cheap ones.

# These exist in compiled code only. `row[block]` loads or stores `LANES` floats at once.
Lanes: TypeAlias = Any
Row: TypeAlias = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)
_FUSABLE = ("contract",)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES_TYPE = _LanesType()


class Constant(int):
    """A number that a kernel is compiled for, so that loops over it are unrolled."""


typeof_impl.register(Constant)(lambda value, context: types.IntegerLiteral(int(value)))


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, as `row_of` requires."""
    size = 4 * math.prod(shape)
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(np.float32).reshape(shape)


def aligned_copy(table: Floats) -> Floats:
    copy = aligned_zeros(*table.shape)
    copy[:] = table
    return copy


@intrinsic
def row_of(typing: Any, table: Any, index: Any) -> Any:
    """A pointer to `table[index]`. The table is aligned, and its rows are whole `Lanes`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(table)(context, builder, arguments[0])
        offset = builder.mul(builder.extract_value(array.strides, 0), arguments[1])
        start = builder.bitcast(array.data, cgutils.voidptr_t)
        return builder.bitcast(builder.gep(start, [offset]), _VECTOR.as_pointer())

    return types.CPointer(_LANES_TYPE)(table, types.intp), generate


@intrinsic
def lanes_at(typing: Any, values: Any, index: Any) -> Any:
    """`values[index:index + LANES]` of a flat float32 array, aligned or not."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(values)(context, builder, arguments[0])
        start = builder.gep(array.data, [arguments[1]])
        return builder.load(builder.bitcast(start, _VECTOR.as_pointer()), align=4)

    return _LANES_TYPE(values, types.intp), generate


def _in_every_lane(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _WORDS.element(0))
    return builder.shuffle_vector(one, one, _WORDS([0] * LANES))


def _repeated(builder: Any, number: Any) -> Any:
    return _in_every_lane(builder, builder.trunc(number, _WORDS.element))


def _masked(builder: Any, access: str, vector: Any, address: Any, count: Any, value: Any) -> Any:
    """Load or store a vector's first `count` lanes, and touch no memory past them."""
    mask = builder.icmp_signed("<", _WORDS(list(range(LANES))), _repeated(builder, count))
    where = [builder.inttoptr(address, vector.as_pointer()), ir.IntType(32)(1), mask]
    arguments, result = (
        ([*where, value], vector) if access == "load" else ([value, *where], ir.VoidType())
    )
    name = f"llvm.masked.{access}.v{LANES}{vector.element.intrinsic_name}.p0"
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _load(builder: Any, item: Any, address: Any, count: Any) -> Any:
    vector = ir.VectorType(item, LANES)
    return _masked(builder, "load", vector, address, count, vector(None))


@operation(_LANES_TYPE, types.int64, types.int64)
def load_float32(builder: Any, address: Any, count: Any) -> Any:
    """Load `count` values from an address, but at most `LANES`. The other lanes are 0."""
    return _load(builder, ir.FloatType(), address, count)


@operation(_LANES_TYPE, types.int64, types.int64)
def load_float16(builder: Any, address: Any, count: Any) -> Any:
    """As `load_float32`. It widens by moving bits, as some CPUs have no instruction for that."""
    halves = builder.sext(_load(builder, ir.IntType(16), address, count), _WORDS)
    shifted = builder.shl(halves, _WORDS([13] * LANES))
    unscaled = builder.bitcast(builder.and_(shifted, _WORDS([0x8FFFE000] * LANES)), _VECTOR)
    return builder.fmul(unscaled, _VECTOR([2.0 ** (127 - 15)] * LANES))  # The exponents' biases.


@operation(_LANES_TYPE, types.int64, types.int64)
def load_int8(builder: Any, address: Any, count: Any) -> Any:
    return builder.sitofp(_load(builder, ir.IntType(8), address, count), _VECTOR)


@operation(_LANES_TYPE, types.int64, types.int64, types.int64)
def load_two_bits(builder: Any, address: Any, count: Any, shift: Any) -> Any:
    """As `load_int8`, but of each byte only the two bits from `shift` on, as 0 to 3."""
    codes = builder.zext(_load(builder, ir.IntType(8), address, count), _WORDS)
    shifted = builder.lshr(codes, _repeated(builder, shift))
    return builder.sitofp(builder.and_(shifted, _WORDS([3] * LANES)), _VECTOR)


@operation(types.none, types.int64, types.int64, _LANES_TYPE)
def store_float32(builder: Any, address: Any, count: Any, lanes: Any) -> None:
    """Store the first `count` lanes at an address."""
    _masked(builder, "store", _VECTOR, address, count, lanes)


@operation(types.none)
def keep_order(builder: Any) -> None:
    """Stop the compiler from moving loads across this point. It is no instruction."""
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)


@intrinsic
def registers(typing: Any, value: Any, count: Any) -> Any:
    """`count` copies of a value, to be indexed. They stay in registers once loops are unrolled."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = cgutils.alloca_once(builder, ir.ArrayType(arguments[0].type, count.literal_value))
        first = builder.bitcast(whole, arguments[0].type.as_pointer())
        for index in range(count.literal_value):
            builder.store(arguments[0], cgutils.gep(builder, first, index))
        return first

    return types.CPointer(value)(value, count), generate


@operation(_LANES_TYPE, types.float32)
def splat(builder: Any, value: Any) -> Any:
    """The value in every lane."""
    return _in_every_lane(builder, value)


@intrinsic
def lane_totals(typing: Any, values: Any, count: Any) -> Any:
    """Lane i of the result is the sum over the lanes of `values[i]`, or 0 from `count` on."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        level = [
            builder.load(cgutils.gep(builder, arguments[0], index))
            for index in range(count.literal_value)
        ]
        level += [_VECTOR(None)] * (LANES - len(level))
        # Each step halves the vectors. It adds neighbouring lanes twice, and then whole quartets.
        quartets = np.arange(2 * LANES).reshape(-1, _QUARTET)
        side_by_side = np.hstack(np.split(quartets, 2))
        even_and_odd_lanes = side_by_side[:, ::2], side_by_side[:, 1::2]
        even_and_odd_quartets = quartets[::2], quartets[1::2]
        while len(level) > 1:
            step = even_and_odd_lanes if len(level) > LANES // _QUARTET else even_and_odd_quartets
            picks = [_WORDS(each.ravel().tolist()) for each in step]
            level = [
                builder.fadd(*(builder.shuffle_vector(first, second, each) for each in picks))
                for first, second in zip(level[::2], level[1::2], strict=True)
            ]
        return level[0]

    return _LANES_TYPE(values, count), generate


_lanewise = operation(_LANES_TYPE, _LANES_TYPE, _LANES_TYPE)


def _define_operator(instruction: str, *operators: Callable[..., Any]) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSABLE))

    def choose(first: Any, second: Any) -> Any:
        return (lambda first, second: apply(first, second)) if first == _LANES_TYPE else None

    for each in operators:
        overload(each, jit_options={"forceinline": True}, strict=False)(choose)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)

larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
