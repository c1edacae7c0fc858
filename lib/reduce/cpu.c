/* The CPU's reduction of one element type. */
#include "reduce/cpu_kernel.h"

static void add_finite(struct partial *partial, uint64_t bits)
{
    bool negative = (is_float(DTYPE) || is_signed_integer(DTYPE)) && (bits & sign_bit(DTYPE));
    uint64_t magnitude = is_float(DTYPE)      ? significand_of(DTYPE, bits)
                         : negative           ? -(uint64_t)sign_extend(DTYPE, bits)
                         : DTYPE == ANYN_BOOL ? bits != 0
                                              : bits;
    int position = is_float(DTYPE) ? position_of(DTYPE, bits, sum_origin(DTYPE)) : 0;
    for (int i = 0; i < 2; i++) {
        int64_t digit = (uint32_t)(magnitude >> 32 * i);
        if (digit != 0)
            exact_add(partial->sum, negative ? -digit : digit, position + 32 * i);
    }
    for (int i = 0; i < 4 && (partial->question.figures & NEEDS_SQUARES); i++) {
        int64_t digit = (uint32_t)((uint128)magnitude * magnitude >> 32 * i);
        if (digit != 0)
            exact_add(partial->squares, digit, 2 * position + 32 * i);
    }
}

reduce_kernel VARIANT;
void VARIANT(struct partial *partial, const char *data, uint64_t count, uint64_t first)
{
    uint32_t figures = partial->question.figures;
    partial->count += count;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = element_at(DTYPE, data, i);
        if (is_nan(DTYPE, bits)) {
            partial->nan_count++;
            partial->first_nan = min_u64(partial->first_nan, first + i);
            continue;
        }
        for (int side = LOW; side < SIDES; side++)
            extreme_merge(DTYPE, &partial->extremes[side],
                          (struct extreme){side_key(DTYPE, side, key_of(DTYPE, bits)), first + i});
        if (is_float(DTYPE) && magnitude_of(DTYPE, bits) >= lowest_nonfinite(DTYPE))
            partial->inf_counts[bits & sign_bit(DTYPE) ? LOW : HIGH]++;
        else if (figures & NEEDS_SUM)
            add_finite(partial, bits);
        if ((figures & NEEDS_SUM) && i % (1 << 20) == 0)
            exact_carry(partial->sum, sum_limbs(DTYPE));
        if ((figures & NEEDS_SQUARES) && i % (1 << 20) == 0)
            exact_carry(partial->squares, 2 * sum_limbs(DTYPE));
    }
}
