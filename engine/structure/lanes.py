"""The vector instructions behind all counting: how often each of a word's 64 bits is set in some rows."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
MAX_BATCH = 255  # Each lane is counted in one byte.

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_EIGHT_WORDS, _LANE_COUNTS = ir.VectorType(_I64, 8), ir.VectorType(_I32, LANES)
_BYTE_PAIRS = ir.VectorType(ir.IntType(16), LANES // 2)


def bit_of_lane(lane: int) -> int:
    """The bit of a word that `add_lanes` counts in `lane`: the 8 × 8 transpose."""
    return lane % 8 * 8 + lane // 8


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(typing_context: Any, words: Any, column: Any, rows: Any, counts: Any) -> Any:
    """Add the lanes of `words[row, column]`, over at most MAX_BATCH `rows`, to that column's 64 `counts`.

    Eight shifted copies of a word, masked to the low bit of each byte, put every bit in a byte of its own,
    so one vector addition counts all 64. LLVM maps this onto AVX-512, AVX2 or NEON, but does not find it
    from a Python loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word_array, row_array, count_array = _arrays(context, builder, signature, arguments)
        total = cgutils.alloca_once_value(builder, _EIGHT_WORDS([0] * 8))
        with cgutils.for_range(builder, row_array.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(row_array.data, [loop.index])), _I64)
            bits = _byte_for_each_bit(builder, _word_at(builder, word_array, row, arguments[1]))
            builder.store(builder.add(builder.load(total), bits), total)
        found = builder.zext(builder.bitcast(builder.load(total), ir.VectorType(ir.IntType(8), LANES)), _LANE_COUNTS)
        _add_to_column(builder, count_array, arguments[1], found)

    return types.void(words, types.int64, rows, counts), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_weighted_lanes(typing_context: Any, words: Any, column: Any, rows: Any, counts: Any, weights: Any) -> Any:
    """As `add_lanes`, over any number of rows, but each adds its weight. The word is the mask of a vector addition."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word_array, row_array, count_array, weight_array = _arrays(context, builder, signature, arguments)
        nothing = _LANE_COUNTS([0] * LANES)
        total = cgutils.alloca_once_value(builder, nothing)
        with cgutils.for_range(builder, row_array.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(row_array.data, [loop.index])), _I64)
            word = _word_at(builder, word_array, row, arguments[1])
            bits = builder.bitcast(word, ir.VectorType(ir.IntType(1), LANES))
            weight = _repeat(builder, builder.load(builder.gep(weight_array.data, [row])), LANES)
            builder.store(builder.add(builder.load(total), builder.select(bits, weight, nothing)), total)
        by_bit = builder.load(total)
        found = builder.shuffle_vector(by_bit, by_bit, _LANE_COUNTS([bit_of_lane(lane) for lane in range(LANES)]))
        _add_to_column(builder, count_array, arguments[1], found)

    return types.void(words, types.int64, rows, counts, weights), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_light_row(typing_context: Any, words: Any, row: Any, counts: Any, first: Any, weight: Any) -> Any:
    """Add `weight` to the lanes of one row, in the byte-wide `counts` from `first` on. No byte may overflow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word_array, count_array = _arrays(context, builder, signature, arguments)
        start = builder.bitcast(builder.gep(count_array.data, [arguments[3]]), _BYTE_PAIRS.as_pointer())
        # Processors multiply pairs of bytes, but not single ones.
        times = _repeat(builder, builder.trunc(arguments[4], _BYTE_PAIRS.element), _BYTE_PAIRS.count)
        with cgutils.for_range(builder, builder.extract_value(word_array.shape, 1)) as loop:
            bits = _byte_for_each_bit(builder, _word_at(builder, word_array, arguments[1], loop.index))
            added, target = builder.mul(builder.bitcast(bits, _BYTE_PAIRS), times), builder.gep(start, [loop.index])
            builder.store(builder.add(builder.load(target, align=1), added), target, align=1)

    return types.void(words, types.int64, counts, types.int64, types.int64), generate


def _byte_for_each_bit(builder: Any, word: Any) -> Any:
    shifted = builder.lshr(_repeat(builder, word, 8), _EIGHT_WORDS(list(range(8))))
    return builder.and_(shifted, _EIGHT_WORDS([0x0101010101010101] * 8))


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    typed = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in typed if isinstance(kind, types.Array)]


def _word_at(builder: Any, words: Any, row: Any, column: Any) -> Any:
    row_start = builder.mul(row, builder.extract_value(words.shape, 1))
    return builder.load(builder.gep(builder.gep(words.data, [column]), [row_start]))


def _repeat(builder: Any, value: Any, times: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, times)(ir.Undefined), value, _I32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_I32, times)([0] * times))


def _add_to_column(builder: Any, counts: Any, column: Any, found: Any) -> None:
    target = builder.bitcast(builder.gep(counts.data, [builder.mul(column, _I64(LANES))]), _LANE_COUNTS.as_pointer())
    builder.store(builder.add(builder.load(target, align=4), found), target, align=4)
