/* The loops that read elements, for one type and instruction set. */
#include "compare/cpu_screen.h"
#include "cpu/prefetch.h"

/* Packed words suit every type and instruction set alike. A run is long enough to pay for gathering
 * its lanes' answers, and short enough that no element of a packed counter overflows. */
enum {
    RUN_BYTES = 8 * CACHE_LINE,
    RUN_WORDS = RUN_BYTES / sizeof(uint64_t),
    RUN_ELEMENTS = RUN_BYTES / DTYPE_BYTES
};
_Static_assert(RUN_ELEMENTS % ROW_PAIRS == 0 && RUN_WORDS <= UINT8_MAX, "a run is the wrong size");

static bool decode(double *restrict reals, const char *restrict elements, size_t count)
{
    const loose_element *from = (const loose_element *)elements;
    const uint64_t bias = is_signed_integer(DTYPE) ? 1ULL << 52 : 0;
    const uint64_t may_round = mask_of(DTYPE_BYTES == 8 && !is_float(DTYPE));
    uint64_t biased = 0;
#pragma omp simd reduction(| : biased)
    for (size_t i = 0; i < count; i++) {
        reals[i] = real_of_element(DTYPE, from[i]);
        biased |= (from[i] + bias) & may_round;
    }
    return biased >> 53 == 0;
}

SHARED void prefetch_run(const char *a, const char *b, size_t ahead)
{
#pragma GCC unroll 8
    for (size_t line = 0; line < RUN_BYTES; line += CACHE_LINE) {
        prefetch((uintptr_t)a + line + ahead);
        prefetch((uintptr_t)b + line + ahead);
    }
}

static size_t skip_equal(const char *a, const char *b, size_t count, bool only_zeros)
{
    uint64_t must_be_zero = only_zeros ? value_bits(DTYPE) : 0;
    size_t ahead = prefetch_distance();
    size_t done = 0;
    for (; count - done >= RUN_ELEMENTS; done += RUN_ELEMENTS, a += RUN_BYTES, b += RUN_BYTES) {
        uint64_t faults = 0;
        prefetch_run(a, b, ahead);
        for (size_t i = 0; i < RUN_WORDS; i++) {
            uint64_t word = element_at(ANYN_U64, b, i);
            faults |= (element_at(ANYN_U64, a, i) ^ word) | (word & must_be_zero) |
                      nonfinite_signs(DTYPE, word);
        }
        if (faults != 0)
            break;
    }
    return done;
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

static struct nonfinite take_nonfinite(uint64_t *restrict a, uint64_t *restrict b, uint32_t flags)
{
    struct nonfinite counters = {0};
    for (size_t i = 0; i < BLOCK_PAIRS * DTYPE_BYTES / sizeof *a; i++) {
        struct nonfinite_kinds signs = classify_nonfinite(DTYPE, flags, a[i], b[i]);
        counters.pairs += ones_of(signs.pairs);
        counters.mismatches += ones_of(signs.mismatches);
        counters.matched_nans += ones_of(signs.matched_nans);
        uint64_t whole = signs.pairs | (signs.pairs - ones_of(signs.pairs));
        a[i] &= ~whole;
        b[i] &= ~whole;
    }
    return (struct nonfinite){total_of(counters.pairs), total_of(counters.mismatches),
                              total_of(counters.matched_nans)};
}

static uint64_t count_unequal(const char *a, const char *b, size_t count, uint32_t flags)
{
    size_t ahead = prefetch_distance();
    uint64_t unequal = 0;
    for (; count >= RUN_ELEMENTS; count -= RUN_ELEMENTS, a += RUN_BYTES, b += RUN_BYTES) {
        uint64_t counters = 0;
        prefetch_run(a, b, ahead);
        for (size_t i = 0; i < RUN_WORDS; i++)
            counters += ones_of(unequal_signs(DTYPE, flags, element_at(ANYN_U64, a, i),
                                              element_at(ANYN_U64, b, i)));
        unequal += total_of(counters);
    }
    for (size_t i = 0; i < count; i++)
        unequal += are_unequal(DTYPE, flags, element_at(DTYPE, a, i), element_at(DTYPE, b, i));
    return unequal;
}

element_loops_function VARIANT;
const struct element_loops *VARIANT(void)
{
    static const struct element_loops loops = {decode, skip_equal, screen, take_nonfinite,
                                               count_unequal};
    return &loops;
}
