/* The loops that read elements, for one type and instruction set. */
#include "compare/cpu_steps.h"

/* Packed words suit every type and instruction set alike. A run is long enough to pay for gathering
 * its lanes' answers, and short enough that no element of a packed counter overflows. */
enum {
    RUN_BYTES = 8 * CACHE_LINE,
    RUN_WORDS = RUN_BYTES / sizeof(uint64_t),
    RUN_ELEMENTS = RUN_BYTES / DTYPE_BYTES,
    ROW_WORDS = ROW_PAIRS * DTYPE_BYTES / sizeof(uint64_t)
};
_Static_assert(RUN_ELEMENTS % ROW_PAIRS == 0 && RUN_WORDS <= UINT8_MAX, "a run is the wrong size");

static bool convert_to_f64(double *restrict to, const loose_element *from, size_t count)
{
    const uint64_t bias = is_signed_integer(DTYPE) ? 1ULL << 52 : 0;
    const uint64_t may_round = mask_of(DTYPE_BYTES == 8 && !is_float(DTYPE));
    uint64_t biased = 0;
    for (size_t i = 0; i < count; i++) {
        to[i] = real_of(DTYPE, from[i]);
        biased |= (from[i] + bias) & may_round;
    }
    return biased >> 53 == 0;
}

static bool convert(void *restrict to, anyn_dtype as, const char *elements, size_t count)
{
    const loose_element *from = (const loose_element *)elements;
    if (as == ANYN_F32 && DTYPE_BYTES < 4) {
        for (size_t i = 0; i < count; i++)
            ((float *)to)[i] = is_float(DTYPE) ? f32_of(DTYPE, from[i])
                                               : (float)(int32_t)integer_of(DTYPE, from[i]);
    } else if (as == ANYN_I32 && DTYPE_BYTES < 4 && !is_float(DTYPE)) {
        for (size_t i = 0; i < count; i++)
            ((int32_t *)to)[i] = (int32_t)integer_of(DTYPE, from[i]);
    } else if (as == ANYN_I64 && DTYPE_BYTES < 8 && !is_float(DTYPE)) {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)to)[i] = (int64_t)integer_of(DTYPE, from[i]);
    } else {
        return convert_to_f64(to, from, count);
    }
    return true;
}

/* Two arrays that are read side by side. */
struct cursor {
    const char *a, *b;
    size_t done;    /* in bytes */
    unsigned pages; /* to ask for at once, of each */
};

SHARED struct cursor cursor_at(const char *a, const char *b, size_t count)
{
    return (struct cursor){a, b, 0, pages_at_once(count * 2 * DTYPE_BYTES)};
}

SHARED void prefetch_run(struct cursor at)
{
    struct hints a_hints = hints_after(at.a, at.done, at.pages);
    struct hints b_hints = hints_after(at.b, at.done, at.pages);
#pragma GCC unroll 8
    for (size_t line = 0; line < RUN_BYTES / CACHE_LINE; line++) {
        give_hint(a_hints, line);
        give_hint(b_hints, line);
    }
}

static size_t skip_equal(const char *a, const char *b, size_t count, bool only_zeros)
{
    uint64_t must_be_zero = only_zeros ? value_bits(DTYPE) : 0;
    struct cursor at = cursor_at(a, b, count);
    for (; at.done + RUN_BYTES <= count * DTYPE_BYTES; at.done += RUN_BYTES) {
        uint64_t faults = 0;
        for (size_t i = 0; i < RUN_WORDS; i++) {
            uint64_t word = element_at(ANYN_U64, b + at.done, i);
            faults |= (element_at(ANYN_U64, a + at.done, i) ^ word) | (word & must_be_zero) |
                      nonfinite_signs(DTYPE, word);
        }
        if (faults != 0)
            break;
        prefetch_run(at);
    }
    return at.done / DTYPE_BYTES;
}

SHARED uint64_t ones_of(uint64_t signs)
{
    return signs >> (8 * DTYPE_BYTES - 1);
}

SHARED uint64_t total_of(uint64_t counters)
{
    uint64_t total = 0;
    for (size_t i = 0; i < sizeof counters / DTYPE_BYTES; i++)
        total += element_at(DTYPE, &counters, i);
    return total;
}

static struct nonfinite remove_nonfinite(uint64_t (*copies)[BLOCK_PAIRS], const char *a,
                                         const char *b, size_t length, uint32_t flags)
{
    uint64_t pairs = 0;
    uint64_t mismatches = 0;
    uint64_t matched_nans = 0;
#pragma omp simd reduction(+ : pairs, mismatches, matched_nans)
    for (size_t i = 0; i < length / ROW_PAIRS * ROW_WORDS; i++) {
        uint64_t x = element_at(ANYN_U64, a, i);
        uint64_t y = element_at(ANYN_U64, b, i);
        struct nonfinite_kinds signs = classify_nonfinite(DTYPE, flags, x, y);
        pairs += ones_of(signs.pairs);
        mismatches += ones_of(signs.mismatches);
        matched_nans += ones_of(signs.matched_nans);
        uint64_t whole = signs.pairs | (signs.pairs - ones_of(signs.pairs));
        copies[0][i] = x & ~whole;
        copies[1][i] = y & ~whole;
    }
    return (struct nonfinite){total_of(pairs), total_of(mismatches), total_of(matched_nans)};
}

SHARED uint64_t count_by_rule(const char *a, const char *b, size_t words, uint32_t flags)
{
    uint64_t counters = 0;
    for (size_t i = 0; i < words; i++)
        counters += ones_of(
            unequal_signs(DTYPE, flags, element_at(ANYN_U64, a, i), element_at(ANYN_U64, b, i)));
    return total_of(counters);
}

/* The processor's own `!=` is the rule for integers, and for its own floats if they are not NaN. */
SHARED bool has_operator(uint32_t flags)
{
    return is_float(DTYPE) ? DTYPE_BYTES >= 4 && !(flags & ANYN_BITWISE) : DTYPE != ANYN_BOOL;
}

SHARED bool differ(element a, element b)
{
    return DTYPE == ANYN_F64   ? f64_from_bits(a) != f64_from_bits(b)
           : DTYPE == ANYN_F32 ? f32_from_bits((uint32_t)a) != f32_from_bits((uint32_t)b)
                               : a != b;
}

/* Returns false if there was a NaN. */
SHARED bool count_by_operator(uint64_t *unequal, struct cursor at, size_t lines)
{
    const char *a = at.a + at.done;
    const char *b = at.b + at.done;
    struct hints a_hints = hints_after(at.a, at.done, at.pages);
    struct hints b_hints = hints_after(at.b, at.done, at.pages);
    element counts[LANES] = {0};
    element nans[LANES] = {0};
    for (size_t line = 0; line < lines; line++, a += CACHE_LINE, b += CACHE_LINE) {
        give_hint(a_hints, line);
        give_hint(b_hints, line);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            element x = ((const loose_element *)a)[lane];
            counts[lane] += differ(x, ((const loose_element *)b)[lane]);
            nans[lane] += differ(x, x);
        }
    }
    tally total = 0;
    element any_nan = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        total += counts[lane];
        any_nan |= nans[lane];
    }
    *unequal += any_nan ? 0 : total;
    return !any_nan;
}

static uint64_t count_unequal(const char *a, const char *b, size_t count, uint32_t flags)
{
    enum { STRETCH_BYTES = 2 * PAGE_BYTES }; /* too few lines to overflow a lane of bytes */
    struct cursor at = cursor_at(a, b, count);
    size_t in_runs = count / RUN_ELEMENTS * RUN_BYTES;
    uint64_t unequal = 0;
    while (has_operator(flags) && at.done < in_runs) {
        size_t bytes = min_u64(in_runs - at.done, STRETCH_BYTES);
        if (!count_by_operator(&unequal, at, bytes / CACHE_LINE))
            break;
        at.done += bytes;
    }
    for (; at.done < in_runs; at.done += RUN_BYTES) {
        prefetch_run(at);
        unequal += count_by_rule(a + at.done, b + at.done, RUN_WORDS, flags);
    }
    size_t words = (count * DTYPE_BYTES - in_runs) / sizeof(uint64_t);
    unequal += count_by_rule(a + in_runs, b + in_runs, words, flags);
    for (size_t i = (in_runs + words * sizeof(uint64_t)) / DTYPE_BYTES; i < count; i++)
        unequal += are_unequal(DTYPE, flags, element_at(DTYPE, a, i), element_at(DTYPE, b, i));
    return unequal;
}

element_loops_function VARIANT;
const struct element_loops *VARIANT(void)
{
    static const struct element_loops loops = {
        .convert = convert,
        .count_unequal = count_unequal,
        .skip_equal = skip_equal,
        .remove_nonfinite = remove_nonfinite,
        .measure_steps = measure_steps,
        .measure_sizes = measure_sizes,
        .mark_steps = mark_steps,
        .sum_small_squares = DTYPE < ANYN_F16 && DTYPE_BYTES <= 2 ? sum_small_squares : NULL,
        .find = find,
    };
    return &loops;
}
