/* One thread's part of a comparison. It passes quickly over equal stretches, and takes the rest a
 * block at a time: screened if it can be, and else measured in full, with the few pairs that the
 * vector loop leaves out judged singly. */
#include "compare/cpu.h"

#include "compare/cpu_loops.h"
#include "compare/report.h"
#include "cpu/variants.h"
#include "reduce/cpu_kernel.h"

VARIANT_TABLE(element_loops_of, element_loops_function, compare);
ISA_TABLE(measure_gaps, gaps_function, compare_gaps);
ISA_TABLE(sum_f64, reduce_kernel, reduce_f64);

#define EIGHT_BITS(from)                                                                           \
    1ULL << (from), 2ULL << (from), 4ULL << (from), 8ULL << (from), 16ULL << (from),               \
        32ULL << (from), 64ULL << (from), 128ULL << (from)
const uint64_t lane_bits[ROW_PAIRS] = {EIGHT_BITS(0),  EIGHT_BITS(8),  EIGHT_BITS(16),
                                       EIGHT_BITS(24), EIGHT_BITS(32), EIGHT_BITS(40),
                                       EIGHT_BITS(48), EIGHT_BITS(56)};

struct worker {
    struct block block;
    const struct rule *rule;
    const struct element_loops *a, *b;
    enum isa isa;

    struct comparison *comparison;
    uint128 best_scores[ERRORS];
    struct gap worst_gaps[ERRORS];
    bool expects_nonfinite, expects_unsquarable;
    uint64_t finite[2][BLOCK_PAIRS]; /* a copy of a block, with zeros for the other pairs */
    struct partial squares;          /* of the plain pairs */
};

static void start_worker(struct worker *worker, const struct rule *rule)
{
    worker->rule = rule;
    worker->isa = current_isa();
    worker->a = element_loops_of[rule->a_dtype][worker->isa]();
    worker->b = element_loops_of[rule->b_dtype][worker->isa]();
}

static struct witness witness_at(const struct rule *rule, struct pairs pairs, uint64_t i)
{
    return (struct witness){pairs.first + i, element_at(rule->a_dtype, pairs.a, i),
                            element_at(rule->b_dtype, pairs.b, i)};
}

static struct verdict judge_witness(const struct rule *rule, struct witness pair)
{
    return judge(rule, rule->a_dtype, pair.a, rule->b_dtype, pair.b);
}

/* Returns the number of rows. NaNs fill the last, and are then struck from the marks. */
static size_t measure_block(struct worker *worker, struct pairs pairs)
{
    struct block *block = &worker->block;
    size_t rows = divide_up(pairs.count, ROW_PAIRS);
    worker->a->decode(block->a, pairs.a, pairs.count);
    worker->b->decode(block->b, pairs.b, pairs.count);
    for (size_t i = pairs.count; i < rows * ROW_PAIRS; i++)
        block->a[i] = block->b[i] = NAN;
    measure_gaps[worker->isa](block, rows, worker->rule);
    block->nonfinite[rows - 1] &= UINT64_MAX >> (rows * ROW_PAIRS - pairs.count);
    return rows;
}

static void offer(struct worker *worker, enum error error, uint128 score, struct witness pair)
{
    struct witness *worst = &worker->comparison->worst[error];
    if (score == 0 || score < worker->best_scores[error])
        return;
    *worst = score == worker->best_scores[error] ? earlier(*worst, pair) : pair;
    worker->best_scores[error] = score;
    worker->worst_gaps[error] = gap_of_witness(worker->rule, pair);
}

static void take_best_scores(struct worker *worker, struct pairs pairs)
{
    for (int error = 0; error < ERRORS; error++) {
        uint64_t best = worker->block.best_scores[error];
        if (best <= worker->best_scores[error])
            continue;
        size_t i = 0;
        while (worker->block.scores[error][i] != best)
            i++;
        offer(worker, error, best, witness_at(worker->rule, pairs, i));
    }
}

static void take_square(struct comparison *comparison, double size)
{
    struct square square = square_of(size);
    exact_add_f64(comparison->squares, square.value, SQUARE_ORIGIN + square.exponent);
}

/* Returns whether it is a mismatch. */
static bool take_other(struct worker *worker, struct witness pair)
{
    struct comparison *comparison = worker->comparison;
    struct verdict verdict = judge_witness(worker->rule, pair);
    comparison->tallies[UNEQUAL] += verdict.is_unequal;
    for (int error = 0; error < ERRORS; error++)
        offer(worker, error, score_of(error, verdict.gap, are_integers(worker->rule)), pair);
    if (verdict.gap.size != INFINITY)
        take_square(comparison, verdict.gap.size);
    return verdict.is_mismatch;
}

static void take_mismatches(struct worker *worker, struct pairs pairs, size_t rows)
{
    struct comparison *comparison = worker->comparison;
    const struct layout *layout = &comparison->terms.layout;
    const uint64_t *marks = worker->block.mismatches;
    struct range ends = empty_range();
    for (size_t row = 0; row < rows; row++) {
        comparison->tallies[FINITE_MISMATCHES] += __builtin_popcountll(marks[row]);
        range_add_marks(&ends, marks[row], row * ROW_PAIRS, UINT64_MAX);
    }
    if (ends.low > ends.high)
        return;
    if (pairs.first + ends.low < comparison->first_finite.index)
        comparison->first_finite = witness_at(worker->rule, pairs, ends.low);
    for (uint64_t axis = 0; axis < layout->axes; axis++) {
        struct range *range = &comparison->region[axis];
        uint64_t period = layout->periods[axis];
        if (range_add_run(range, (pairs.first + ends.low) % period, ends.high - ends.low, period,
                          layout->periods[axis + 1]))
            continue;
        for (size_t row = 0; row < rows; row++)
            range_add_marks(range, marks[row], (pairs.first + row * ROW_PAIRS) % period, period);
    }
}

/* Returns the number of rows. */
static size_t take_in_full(struct worker *worker, struct pairs pairs)
{
    struct block *block = &worker->block;
    size_t rows = measure_block(worker, pairs);
    take_best_scores(worker, pairs);
    worker->expects_unsquarable = false;
    for (size_t row = 0; row < rows; row++) {
        for (uint64_t left = block->unsquarable[row]; left != 0; left &= left - 1) {
            size_t i = row * ROW_PAIRS + trailing_zeros(left);
            take_square(worker->comparison, fabs(block->a[i] - block->b[i]));
            worker->expects_unsquarable = true;
        }
        for (uint64_t left = block->others[row]; left != 0; left &= left - 1) {
            size_t i = row * ROW_PAIRS + trailing_zeros(left);
            if (take_other(worker, witness_at(worker->rule, pairs, i)))
                block->mismatches[row] |= left & -left;
        }
    }
    return rows;
}

/* The quick ways need a witness to measure against. */
static bool may_hurry(const struct worker *worker)
{
    return worker->a == worker->b && worker->best_scores[ABSOLUTE] != 0;
}

/* Two types are told apart as f64s, so their block must have been measured. */
static struct nonfinite find_nonfinite(struct worker *worker, struct pairs pairs)
{
    bool is_mixed = worker->a != worker->b;
    anyn_dtype dtype = is_mixed ? ANYN_F64 : worker->rule->a_dtype;
    size_t bytes = pairs.count * size_of(dtype);
    const void *arrays[] = {is_mixed ? (const void *)worker->block.a : pairs.a,
                            is_mixed ? (const void *)worker->block.b : pairs.b};
    uint64_t any = !is_mixed && is_float(dtype);
    for (size_t row = 0; is_mixed && row * ROW_PAIRS < pairs.count; row++)
        any |= worker->block.nonfinite[row];
    if (!any)
        return (struct nonfinite){0};
    for (int i = 0; i < 2; i++)
        memset(mempcpy(worker->finite[i], arrays[i], bytes), 0,
               (BLOCK_PAIRS - pairs.count) * size_of(dtype));
    return element_loops_of[dtype][worker->isa]()->take_nonfinite(
        worker->finite[0], worker->finite[1], worker->rule->flags);
}

static void take_nonfinite(struct worker *worker, struct pairs pairs, struct nonfinite found)
{
    struct comparison *comparison = worker->comparison;
    comparison->tallies[NONFINITE] += found.pairs;
    comparison->tallies[UNEQUAL] += found.mismatches;
    comparison->tallies[NONFINITE_MISMATCHES] += found.mismatches;
    comparison->tallies[MATCHED_NANS] += found.matched_nans;
    for (uint64_t i = 0;
         found.mismatches != 0 && pairs.first + i < comparison->first_nonfinite.index; i++) {
        struct witness pair = witness_at(worker->rule, pairs, i);
        struct verdict verdict = judge_witness(worker->rule, pair);
        if (!verdict.is_finite && verdict.is_mismatch)
            comparison->first_nonfinite = pair;
    }
}

/* For one type, this finds the pairs that are not finite even if it returns false. */
static bool screen(struct worker *worker, struct pairs pairs, struct nonfinite *nonfinite)
{
    bool may_screen =
        may_hurry(worker) && pairs.count == BLOCK_PAIRS && !worker->expects_unsquarable;
    if (worker->a != worker->b)
        return false;
    if (may_screen && !worker->expects_nonfinite &&
        worker->a->screen(&worker->block, pairs.a, pairs.b, worker->rule, worker->worst_gaps))
        return true;
    *nonfinite = find_nonfinite(worker, pairs);
    worker->expects_nonfinite = nonfinite->pairs != 0;
    return (nonfinite->pairs == BLOCK_PAIRS || (may_screen && nonfinite->pairs != 0)) &&
           worker->a->screen(&worker->block, (const char *)worker->finite[0],
                             (const char *)worker->finite[1], worker->rule, worker->worst_gaps);
}

static void add_block(struct worker *worker, struct pairs pairs)
{
    struct block *block = &worker->block;
    struct nonfinite nonfinite = {0};
    size_t rows = BLOCK_ROWS;
    if (!screen(worker, pairs, &nonfinite)) {
        rows = take_in_full(worker, pairs);
        if (worker->a != worker->b)
            nonfinite = find_nonfinite(worker, pairs);
    }
    take_nonfinite(worker, pairs, nonfinite);
    worker->comparison->tallies[UNEQUAL] += block->unequal;
    if (block->loose_squares == 0)
        exact_add(worker->comparison->squares, block->sum, block->sum_position);
    else if (block->unequal != 0)
        sum_f64[worker->isa](&worker->squares, (const char *)block->squares, block->loose_squares,
                             0);
    take_mismatches(worker, pairs, rows);
}

/* Equal pairs say nothing new once each error has a witness; a zero has no relative error. */
static uint64_t skip_equal(const struct worker *worker, struct pairs pairs)
{
    if (!may_hurry(worker))
        return 0;
    return worker->a->skip_equal(pairs.a, pairs.b, pairs.count, worker->best_scores[RELATIVE] == 0);
}

/* Two types meet as f64s, but for integers that those would round. */
static uint64_t count_mixed_block(struct worker *worker, struct pairs pairs)
{
    struct block *block = &worker->block;
    if (worker->a->decode(block->a, pairs.a, pairs.count) &&
        worker->b->decode(block->b, pairs.b, pairs.count))
        return element_loops_of[ANYN_F64][worker->isa]()->count_unequal(
            (const char *)block->a, (const char *)block->b, pairs.count, worker->rule->flags);
    uint64_t unequal = 0;
    for (uint64_t i = 0; i < pairs.count; i++)
        unequal += judge_witness(worker->rule, witness_at(worker->rule, pairs, i)).is_unequal;
    return unequal;
}

static uint64_t count_unequal(struct worker *worker, struct pairs pairs)
{
    if (worker->a == worker->b)
        return worker->a->count_unequal(pairs.a, pairs.b, pairs.count, worker->rule->flags);
    uint64_t unequal = 0;
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS)
        unequal += count_mixed_block(worker, pairs_from(pairs, worker->rule, done, BLOCK_PAIRS));
    return unequal;
}

void compare_piece(struct comparison *comparison, struct pairs pairs)
{
    const struct rule *rule = &comparison->terms.rule;
    struct worker worker;
    start_worker(&worker, rule);
    comparison->count += pairs.count;
    if (rule->flags & ANYN_COUNT_ONLY) {
        comparison->tallies[UNEQUAL] += count_unequal(&worker, pairs);
        return;
    }
    worker.comparison = comparison;
    worker.expects_nonfinite = worker.expects_unsquarable = false;
    for (int error = 0; error < ERRORS; error++) {
        worker.best_scores[error] = score_of_witness(rule, error, comparison->worst[error]);
        worker.worst_gaps[error] = gap_of_witness(rule, comparison->worst[error]);
    }
    partial_start(&worker.squares, (struct question){ANYN_F64, ANYN_SUM, 0, 0});
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS) {
        done += skip_equal(&worker, pairs_from(pairs, rule, done, UINT64_MAX));
        if (done < pairs.count)
            add_block(&worker, pairs_from(pairs, rule, done, BLOCK_PAIRS));
    }
    for (int limb = 0; limb < SUM_LIMBS; limb++)
        comparison->squares[SQUARE_ORIGIN_LIMB + limb] += worker.squares.sum[limb];
    exact_carry(comparison->squares, SQUARE_LIMBS);
}

void mark_piece(uint64_t *marks, const struct rule *rule, struct pairs pairs)
{
    struct worker worker;
    start_worker(&worker, rule);
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS) {
        struct pairs part = pairs_from(pairs, rule, done, BLOCK_PAIRS);
        size_t rows = measure_block(&worker, part);
        for (size_t row = 0; row < rows; row++, marks++) {
            *marks = worker.block.mismatches[row];
            for (uint64_t left = worker.block.others[row] | worker.block.nonfinite[row]; left != 0;
                 left &= left - 1) {
                size_t i = row * ROW_PAIRS + trailing_zeros(left);
                if (judge_witness(rule, witness_at(rule, part, i)).is_mismatch)
                    *marks |= left & -left;
            }
        }
    }
}

void merge_into(struct comparison *comparison, const struct comparison *other)
{
    comparison_merge(comparison, other);
}

void report_of(struct comparison *comparison, anyn_report *report)
{
    memset(report, 0, sizeof *report);
    write_report(&comparison->terms.rule, comparison, report);
}
