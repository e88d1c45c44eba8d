"""The vector instruction behind all counting: how often each of a word's 64 bits is set in some rows."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
MAX_BATCH = 255  # Each lane is counted in one byte.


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
        word_array, row_array, count_array = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 3)
        )
        i8, i32, i64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
        eight_words, lane_counts = ir.VectorType(i64, 8), ir.VectorType(i32, LANES)
        first_word = builder.gep(word_array.data, [arguments[1]])
        row_length = builder.extract_value(word_array.shape, 1)
        total = cgutils.alloca_once_value(builder, eight_words([0] * 8))
        with cgutils.for_range(builder, row_array.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(row_array.data, [loop.index])), i64)
            word = builder.load(builder.gep(first_word, [builder.mul(row, row_length)]))
            single = builder.insert_element(eight_words(ir.Undefined), word, i32(0))
            copies = builder.shuffle_vector(single, single, ir.VectorType(i32, 8)([0] * 8))
            shifted = builder.lshr(copies, eight_words(list(range(8))))
            bits = builder.and_(shifted, eight_words([0x0101010101010101] * 8))
            builder.store(builder.add(builder.load(total), bits), total)
        found = builder.zext(builder.bitcast(builder.load(total), ir.VectorType(i8, LANES)), lane_counts)
        first_count = builder.gep(count_array.data, [builder.mul(arguments[1], i64(LANES))])
        target = builder.bitcast(first_count, lane_counts.as_pointer())
        builder.store(builder.add(builder.load(target, align=4), found), target, align=4)

    return types.void(words, types.int64, rows, counts), generate
