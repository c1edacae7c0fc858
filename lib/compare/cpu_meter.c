#include "compare/cpu_meter.h"

#include "cpu/variants.h"

VARIANT_TABLE(element_loops_of, element_loops_function, compare);
ISA_TABLE(gap_loops_of, gap_loops_function, compare_gaps);

static bool is_mixed(const struct rule *rule)
{
    return rule->a_dtype != rule->b_dtype;
}

void meter_start(struct meter *meter, const struct rule *rule)
{
    enum isa isa = current_isa();
    meter->rule = rule;
    meter->a_loops = element_loops_of[rule->a_dtype][isa]();
    meter->b_loops = element_loops_of[rule->b_dtype][isa]();
    meter->step_loops = is_mixed(rule) ? element_loops_of[ANYN_U64][isa]() : meter->a_loops;
    meter->f64_loops = element_loops_of[ANYN_F64][isa]();
    meter->gap_loops = gap_loops_of[isa]();
    meter->nonfinite = (struct nonfinite){0};
    meter->block.misses = (struct misses){0};
    meter->has_large = false;
}

struct verdict judge_at(const struct rule *rule, struct pairs pairs, uint64_t i)
{
    struct witness pair = witness_at(rule, pairs, i);
    return judge(rule, rule->a_dtype, pair.a, rule->b_dtype, pair.b);
}

/* ---- Counting ------------------------------------------------------------------------------ */

static bool holds(anyn_dtype common, anyn_dtype dtype)
{
    return dtype == common ||
           (size_of(dtype) < size_of(common) && (is_float(common) || !is_float(dtype)));
}

/* The narrowest that holds both types, or else f64. */
static anyn_dtype common_type(const struct rule *rule)
{
    static const anyn_dtype choices[] = {ANYN_I32, ANYN_F32, ANYN_I64};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (holds(choices[i], rule->a_dtype) && holds(choices[i], rule->b_dtype))
            return choices[i];
    return ANYN_F64;
}

/* Points `elements` at the same values in the common type. Returns whether they are exact. */
static bool present(const char **elements, uint64_t *copy, const struct element_loops *loops,
                    bool is_common, anyn_dtype common, size_t count)
{
    if (is_common)
        return true;
    bool is_exact = loops->convert(copy, common, *elements, count);
    *elements = (const char *)copy;
    return is_exact;
}

uint64_t meter_count(struct meter *meter, struct pairs pairs)
{
    const struct rule *rule = meter->rule;
    if (!is_mixed(rule))
        return meter->a_loops->count_unequal(pairs.a, pairs.b, pairs.count, rule->flags);
    anyn_dtype common = common_type(rule);
    const struct element_loops *loops = element_loops_of[common][current_isa()]();
    uint64_t unequal = 0;
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS) {
        struct pairs part = pairs_from(pairs, rule, done, BLOCK_PAIRS);
        const char *a = part.a;
        const char *b = part.b;
        if (present(&a, meter->copies[0], meter->a_loops, rule->a_dtype == common, common,
                    part.count) &&
            present(&b, meter->copies[1], meter->b_loops, rule->b_dtype == common, common,
                    part.count))
            unequal += loops->count_unequal(a, b, part.count, rule->flags);
        else
            for (uint64_t i = 0; i < part.count; i++)
                unequal += judge_at(rule, part, i).is_unequal;
    }
    return unequal;
}

/* ---- Measuring ----------------------------------------------------------------------------- */

static struct ahead ahead_of(const char *elements, anyn_dtype dtype)
{
    size_t size = size_of(dtype);
    return (struct ahead){(uintptr_t)elements + max_u64(prefetch_distance(), BLOCK_PAIRS * size),
                          size};
}

static void read_copies(struct meter *meter)
{
    meter->a = (const char *)meter->copies[0];
    meter->b = (const char *)meter->copies[1];
}

static void pad_copies(struct meter *meter, size_t size)
{
    for (int side = 0; side < 2 && meter->pairs.count != meter->block.length; side++)
        memset((char *)meter->copies[side] + meter->pairs.count * size, 0,
               (meter->block.length - meter->pairs.count) * size);
    read_copies(meter);
}

static void remove_nonfinite(struct meter *meter, const struct element_loops *loops)
{
    meter->nonfinite = loops->remove_nonfinite(meter->copies, meter->a, meter->b,
                                               meter->block.length, meter->rule->flags);
    read_copies(meter);
}

/* A block is expected to need the cleaning that the last one did. */
static void measure_one_type(struct meter *meter)
{
    const struct element_loops *loops = meter->a_loops;
    uint32_t flags = meter->rule->flags;
    size_t size = size_of(meter->rule->a_dtype);
    if (meter->pairs.count != meter->block.length) {
        memcpy(meter->copies[0], meter->a, meter->pairs.count * size);
        memcpy(meter->copies[1], meter->b, meter->pairs.count * size);
        pad_copies(meter, size);
    }
    if (meter->nonfinite.pairs == 0 &&
        loops->measure_steps(&meter->block, meter->a, meter->b, flags))
        return;
    remove_nonfinite(meter, loops);
    loops->measure_steps(&meter->block, meter->a, meter->b, flags);
}

static void measure_two_types(struct meter *meter)
{
    const struct gap_loops *loops = meter->gap_loops;
    struct block *block = &meter->block;
    double *a = (double *)meter->copies[0];
    double *b = (double *)meter->copies[1];
    meter->a_loops->convert(a, ANYN_F64, meter->a, meter->pairs.count);
    meter->b_loops->convert(b, ANYN_F64, meter->b, meter->pairs.count);
    pad_copies(meter, sizeof *a);
    meter->has_large = false;
    if (meter->nonfinite.pairs == 0 && loops->measure_reals(block, a, b, meter->rule))
        return;
    remove_nonfinite(meter, meter->f64_loops);
    if (loops->measure_reals(block, a, b, meter->rule))
        return;
    meter->has_large = true;
    loops->remove_large(meter->large, a, b, block->length, plain_limit(meter->rule));
    loops->measure_reals(block, a, b, meter->rule);
}

void meter_steps(struct meter *meter, struct pairs pairs)
{
    const struct rule *rule = meter->rule;
    meter->pairs = pairs;
    meter->a = pairs.a;
    meter->b = pairs.b;
    meter->block.length = divide_up(pairs.count, ROW_PAIRS) * ROW_PAIRS;
    meter->block.a_ahead = ahead_of(pairs.a, rule->a_dtype);
    meter->block.b_ahead = ahead_of(pairs.b, rule->b_dtype);
    meter->has_sizes = is_mixed(rule);
    if (is_mixed(rule))
        measure_two_types(meter);
    else
        measure_one_type(meter);
}

void meter_sizes(struct meter *meter)
{
    if (!meter->has_sizes)
        meter->a_loops->measure_sizes(&meter->block, meter->a, meter->b);
    meter->has_sizes = true;
}

/* ---- Marking ------------------------------------------------------------------------------- */

static void mark_singly(const struct meter *meter, uint64_t *marks, size_t i)
{
    bool is_mismatch = judge_at(meter->rule, meter->pairs, i).is_mismatch;
    marks[i / ROW_PAIRS] |= (uint64_t)is_mismatch << i % ROW_PAIRS;
}

/* Past 2^53 a difference of integers is rounded, and perhaps down to the allowance. */
static void mark_rounded(const struct meter *meter, uint64_t *marks)
{
    const struct block *block = &meter->block;
    if (!are_integers(meter->rule) || block->largest_size < 0x1p53)
        return;
    for (size_t i = 0; i < meter->pairs.count; i++)
        if (block->sizes[i] == allowance(meter->rule, block->references[i]))
            mark_singly(meter, marks, i);
}

static void mark_plain(struct meter *meter, uint64_t *marks)
{
    const struct rule *rule = meter->rule;
    const struct block *block = &meter->block;
    size_t bytes = block->length / ROW_PAIRS * sizeof *marks;
    bool has_allowance = rule->rtol != 0 || rule->atol != 0;
    memset(marks, 0, bytes);
    if (block->unequal == 0 || (rule->is_tolerant && block->most_steps <= rule->ulps))
        return;
    if (has_allowance) {
        meter_sizes(meter);
        if (block->largest_size < rule->atol)
            return;
    }
    if (has_allowance && rule->ulps == 0)
        memset(marks, UINT8_MAX, bytes);
    else
        meter->step_loops->mark_steps(marks, block, meter->a, meter->b, rule);
    if (has_allowance) {
        meter->gap_loops->excuse(marks, block, rule);
        mark_rounded(meter, marks);
    }
}

void meter_mark(struct meter *meter, uint64_t *marks)
{
    mark_plain(meter, marks);
    for (size_t row = 0; meter->has_large && row < meter->block.length / ROW_PAIRS; row++)
        for (uint64_t left = meter->large[row]; left != 0; left &= left - 1)
            mark_singly(meter, marks, row * ROW_PAIRS + trailing_zeros(left));
}
