/* One thread's part of a comparison. It passes quickly over equal stretches, and takes the rest a
 * block at a time. No pass tracks an index: a block is searched only if it has a new largest error.
 */
#include "compare/cpu.h"

#include "compare/cpu_meter.h"
#include "compare/report.h"

struct worker {
    struct meter meter;
    const struct rule *rule;
    struct comparison *comparison;
    uint128 best_scores[ERRORS];
    struct gap steepest; /* that of the largest relative error, or zeros */
};

/* ---- The largest errors -------------------------------------------------------------------- */

/* `gap` is that of the block's pair `i`. */
static void offer(struct worker *worker, enum error error, size_t i, struct gap gap)
{
    struct witness *worst = &worker->comparison->worst[error];
    uint128 score = score_of(error, gap, are_integers(worker->rule));
    if (score == 0 || score < worker->best_scores[error])
        return;
    struct witness pair = witness_at(worker->rule, worker->meter.pairs, i);
    *worst = score == worker->best_scores[error] ? earlier(*worst, pair) : pair;
    worker->best_scores[error] = score;
    if (error == RELATIVE)
        worker->steepest = gap;
}

static void offer_found(struct worker *worker, enum error error, size_t i)
{
    offer(worker, error, i, judge_at(worker->rule, worker->meter.pairs, i).gap);
}

/* After this only errors above zero can lead, and so never the zeros that stand for other pairs. */
static void offer_first_finite(struct worker *worker)
{
    size_t i = 0;
    while (!judge_at(worker->rule, worker->meter.pairs, i).is_finite)
        i++;
    offer_found(worker, ABSOLUTE, i);
    offer_found(worker, STEPS, i);
}

static void take_steps(struct worker *worker)
{
    const struct block *block = &worker->meter.block;
    if (block->most_steps < worker->best_scores[STEPS])
        return;
    size_t i = worker->meter.step_loops->find(block->steps, block->most_steps);
    offer_found(worker, STEPS, i);
    if (are_integers(worker->rule))
        offer_found(worker, ABSOLUTE, i);
}

static void take_sizes(struct worker *worker)
{
    struct meter *meter = &worker->meter;
    struct block *block = &meter->block;
    int64_t *squares = worker->comparison->squares;
    uint64_t sum;
    if (meter->step_loops->sum_small_squares &&
        meter->step_loops->sum_small_squares(&sum, block, meter->b, worker->steepest)) {
        exact_add(squares, (int64_t)sum, SQUARE_ORIGIN);
        return;
    }
    meter_sizes(meter);
    uint64_t largest = f64_bits(block->largest_size);
    if (!are_integers(worker->rule) && largest >= worker->best_scores[ABSOLUTE])
        offer_found(worker, ABSOLUTE, meter->f64_loops->find(block->sizes, largest));
    if (!meter->gap_loops->add_squares(squares, block, (uint64_t)worker->best_scores[RELATIVE]))
        return;
    uint64_t best = meter->gap_loops->score_ratios(block);
    if (best > worker->best_scores[RELATIVE])
        offer_found(worker, RELATIVE, meter->f64_loops->find(block->scores, best));
}

/* ---- The pairs that the vector loops leave out --------------------------------------------- */

static void take_large(struct worker *worker)
{
    const struct meter *meter = &worker->meter;
    for (size_t row = 0; row < meter->block.length / ROW_PAIRS; row++) {
        for (uint64_t left = meter->large[row]; left != 0; left &= left - 1) {
            size_t i = row * ROW_PAIRS + trailing_zeros(left);
            struct verdict verdict = judge_at(worker->rule, meter->pairs, i);
            worker->comparison->tallies[UNEQUAL] += verdict.is_unequal;
            for (int error = 0; error < ERRORS; error++)
                offer(worker, error, i, verdict.gap);
            struct square square = square_of(verdict.gap.size);
            exact_add_f64(worker->comparison->squares, square.value,
                          SQUARE_ORIGIN + square.exponent);
        }
    }
}

static bool is_nonfinite_mismatch(const struct rule *rule, struct pairs pairs, uint64_t i)
{
    struct witness pair = witness_at(rule, pairs, i);
    return (is_nonfinite(rule->a_dtype, pair.a) || is_nonfinite(rule->b_dtype, pair.b)) &&
           judge_at(rule, pairs, i).is_mismatch;
}

static void take_nonfinite(struct worker *worker)
{
    struct comparison *comparison = worker->comparison;
    struct nonfinite found = worker->meter.nonfinite;
    struct pairs pairs = worker->meter.pairs;
    comparison->tallies[NONFINITE] += found.pairs;
    comparison->tallies[UNEQUAL] += found.mismatches;
    comparison->tallies[NONFINITE_MISMATCHES] += found.mismatches;
    comparison->tallies[MATCHED_NANS] += found.matched_nans;
    for (uint64_t i = 0;
         found.mismatches != 0 && pairs.first + i < comparison->first_nonfinite.index; i++)
        if (is_nonfinite_mismatch(worker->rule, pairs, i))
            comparison->first_nonfinite = witness_at(worker->rule, pairs, i);
}

/* ---- Blocks -------------------------------------------------------------------------------- */

static void take_mismatches(struct worker *worker)
{
    struct comparison *comparison = worker->comparison;
    const struct layout *layout = &comparison->terms.layout;
    struct pairs pairs = worker->meter.pairs;
    size_t rows = worker->meter.block.length / ROW_PAIRS;
    uint64_t marks[BLOCK_ROWS];
    struct range ends = empty_range();
    meter_mark(&worker->meter, marks);
    for (size_t row = 0; row < rows; row++) {
        if (marks[row] == 0)
            continue;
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
                          whole_range(period, layout->periods[axis + 1])))
            continue;
        for (size_t row = 0; row < rows; row++)
            range_add_marks(range, marks[row], (pairs.first + row * ROW_PAIRS) % period, period);
    }
}

static void add_block(struct worker *worker, struct pairs pairs)
{
    struct meter *meter = &worker->meter;
    meter_steps(meter, pairs);
    take_nonfinite(worker);
    if (meter->nonfinite.pairs == pairs.count)
        return;
    if (worker->best_scores[ABSOLUTE] == 0 || worker->best_scores[STEPS] == 0)
        offer_first_finite(worker);
    worker->comparison->tallies[UNEQUAL] += meter->block.unequal;
    take_steps(worker);
    if (meter->block.unequal != 0 || worker->best_scores[RELATIVE] == 0)
        take_sizes(worker);
    if (meter->has_large)
        take_large(worker);
    take_mismatches(worker);
}

/* Equal pairs say nothing new once each error has a witness; a zero has no relative error. */
static uint64_t skip_equal(const struct worker *worker, struct pairs pairs)
{
    if (worker->rule->a_dtype != worker->rule->b_dtype || worker->best_scores[ABSOLUTE] == 0)
        return 0;
    return worker->meter.a_loops->skip_equal(pairs.a, pairs.b, pairs.count,
                                             worker->best_scores[RELATIVE] == 0);
}

void compare_piece(struct comparison *comparison, struct pairs pairs)
{
    const struct rule *rule = &comparison->terms.rule;
    struct worker worker;
    meter_start(&worker.meter, rule);
    comparison->count += pairs.count;
    if (rule->flags & ANYN_COUNT_ONLY) {
        comparison->tallies[UNEQUAL] += meter_count(&worker.meter, pairs);
        return;
    }
    worker.rule = rule;
    worker.comparison = comparison;
    worker.steepest = gap_of_witness(rule, comparison->worst[RELATIVE]);
    for (int error = 0; error < ERRORS; error++)
        worker.best_scores[error] = score_of_witness(rule, error, comparison->worst[error]);
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS) {
        done += skip_equal(&worker, pairs_from(pairs, rule, done, UINT64_MAX));
        if (done < pairs.count)
            add_block(&worker, pairs_from(pairs, rule, done, BLOCK_PAIRS));
    }
    exact_carry(comparison->squares, SQUARE_LIMBS);
}

void mark_piece(uint64_t *marks, const struct rule *rule, struct pairs pairs)
{
    struct meter meter;
    meter_start(&meter, rule);
    for (uint64_t done = 0; done < pairs.count; done += BLOCK_PAIRS, marks += BLOCK_ROWS) {
        struct pairs part = pairs_from(pairs, rule, done, BLOCK_PAIRS);
        meter_steps(&meter, part);
        meter_mark(&meter, marks);
        for (uint64_t i = 0, left = meter.nonfinite.mismatches; left != 0; i++) {
            bool is_mismatch = is_nonfinite_mismatch(rule, part, i);
            marks[i / ROW_PAIRS] |= (uint64_t)is_mismatch << i % ROW_PAIRS;
            left -= is_mismatch;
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
