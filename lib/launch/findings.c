/* One function a finding. Each says what will happen, and then what to do instead. */
#include "launch/findings.h"

#include "core/plural.h"
#include "launch/rule.h"

#include <stdarg.h>

struct review {
    const anyn_launch *launch;
    const anyn_limits *limits;
    uint64_t blocks, block_threads, threads;
    anyn_verdict *verdict;
};

/* ---- Wording ------------------------------------------------------------------------------- */

enum severity { WARNING, ERROR };

static struct anyn_number_ number(uint64_t count)
{
    return count == UINT64_MAX ? (struct anyn_number_){"2^64 or more"} : anyn_count_(count);
}

/* Continues the latest finding's message. */
__attribute__((format(printf, 2, 3))) static void say(const struct review *review,
                                                      const char *format, ...)
{
    anyn_finding *finding = &review->verdict->findings[review->verdict->count - 1];
    size_t length = strlen(finding->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message + length, sizeof finding->message - length, format, arguments);
    va_end(arguments);
}

static void add_finding(const struct review *review, enum severity severity, const char *code)
{
    anyn_verdict *verdict = review->verdict;
    verdict->findings[verdict->count++] =
        (anyn_finding){.code = code, .is_error = severity == ERROR};
    verdict->ok = verdict->ok && severity != ERROR;
}

static void advise(const struct review *review, anyn_launch better)
{
    uint64_t threads = volume(better.block);
    if (better.count == 0) {
        say(review, " With no elements, skip the launch");
        return;
    }
    say(review, " Use %s block%s", number(better.grid[0]).text, plural(better.grid[0]));
    if (threads != review->block_threads ||
        memcmp(better.block, review->launch->block, sizeof better.block) != 0)
        say(review, " of %s", number(threads).text);
    if (!better.grid_stride)
        say(review, ": (n + %u) / %u", (unsigned)threads - 1, (unsigned)threads);
    else if (!review->launch->grid_stride)
        say(review, " and a grid-stride loop, such as ANYN_FOR");
    if (index_overflows(&better))
        say(review, ", with a uint64_t index");
}

static anyn_launch fresh_plan(const struct review *review)
{
    return with_planned_block_and_grid(*review->launch, *review->limits);
}

/* The working launch that changes least: the block stays, unless it is at fault or forces a change
 * to the kernel. */
static anyn_launch least_change(const struct review *review)
{
    anyn_launch same_block = with_planned_grid(*review->launch, *review->limits);
    anyn_launch fresh = fresh_plan(review);
    bool legal = review->block_threads != 0 &&
                 !anyn_large_block_(review->limits, review->launch->block).text[0];
    bool forces_change = same_block.grid_stride > fresh.grid_stride ||
                         index_overflows(&same_block) > index_overflows(&fresh);
    return legal && !forces_change ? same_block : fresh;
}

/* ---- Errors -------------------------------------------------------------------------------- */

static void never_runs(const struct review *review, const char *code, struct anyn_phrase_ cause)
{
    if (!cause.text[0])
        return;
    add_finding(review, ERROR, code);
    say(review, ANYN_NEVER_RUNS_ "%s.", cause.text);
    advise(review, least_change(review));
}

static void not_covered(const struct review *review)
{
    uint64_t count = review->launch->count;
    if (review->launch->grid_stride || review->threads == 0 || review->threads >= count)
        return;
    add_finding(review, ERROR, "not_covered");
    say(review, "%s block%s of %s cover%s %s of %s elements: ", number(review->blocks).text,
        plural(review->blocks), number(review->block_threads).text, review->blocks == 1 ? "s" : "",
        number(review->threads).text, number(count).text);
    if (count - review->threads == 1)
        say(review, "the last is never touched.");
    else
        say(review, "the last %s are never touched.", number(count - review->threads).text);
    advise(review, least_change(review));
}

static const char *wider_index(const anyn_launch *launch)
{
    if (!has_one_axis(launch))
        return "a uint64_t for the flat index and each product in it, as in "
               "(uint64_t)blockIdx.y * gridDim.x";
    return launch->grid_stride ? "ANYN_FOR, or a uint64_t index and stride"
                               : "uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x";
}

static void advise_on_index(const struct review *review)
{
    const anyn_launch *launch = review->launch;
    anyn_launch better = least_change(review);
    if (launch->index_bits == 0) {
        say(review, " Use %s", wider_index(launch));
    } else if (!index_overflows(&better)) {
        advise(review, better);
        say(review, ". A wider index works too: use %s", wider_index(launch));
    } else {
        say(review, " Only a wider index will do");
        if (threads_the_index_allows(&better) != 0 && better.grid_stride)
            say(review, " for blocks this large");
        say(review, ": use %s", wider_index(launch));
    }
}

static void index_overflow(const struct review *review)
{
    const anyn_launch *launch = review->launch;
    if (review->threads <= threads_the_index_allows(launch))
        return;
    uint64_t most = index_limit(launch);
    uint128 values = (uint128)review->threads + (launch->grid_stride ? launch->count : 0);
    bool known = launch->index_bits != 0;
    bool last_step = review->threads - 1 <= most && launch->count - 1 <= most;
    add_finding(review, known ? ERROR : WARNING, known ? "index_overflow" : "index_32_bits");
    say(review,
        "%sreaches %s%s, but %s ends at %s. It turns negative, passes the test i < n, and points "
        "outside the array.",
        known ? "The index " : "If the index is an int: it ",
        number(values > UINT64_MAX ? UINT64_MAX : (uint64_t)values - 1).text,
        last_step ? " on the loop's last step" : "",
        launch->index_bits == 64 ? "an int64_t" : "an int", number(most).text);
    advise_on_index(review);
}

/* ---- Warnings ------------------------------------------------------------------------------ */

static void needs_bounds_check(const struct review *review)
{
    uint64_t count = review->launch->count;
    if (review->launch->grid_stride || review->threads <= count)
        return;
    add_finding(review, WARNING, "needs_bounds_check");
    say(review,
        "With %s thread%s for %s element%s, the kernel goes past the end unless it tests if (i < "
        "n)",
        number(review->threads).text, plural(review->threads), number(count).text, plural(count));
}

static void partial_warp(const struct review *review)
{
    unsigned used = review->block_threads % ANYN_WARP_THREADS;
    if (used == 0 || review->block_threads == UINT64_MAX)
        return;
    add_finding(review, WARNING, "partial_warp");
    say(review, "Threads run in warps of 32, so a block of %s wastes %u of its last warp's lanes.",
        number(review->block_threads).text, ANYN_WARP_THREADS - used);
    advise(review, fresh_plan(review));
}

static uint64_t running_threads(const anyn_launch *launch, const anyn_limits *limits)
{
    uint64_t threads = volume(launch->block);
    return min_u64(min_u64(volume(launch->grid), anyn_wave_(limits, threads)) * threads,
                   launch->count);
}

/* Judged against the planner's launch, since a small job cannot fill the card in any geometry. */
static void low_occupancy(const struct review *review)
{
    if (!review->verdict->ok)
        return;
    anyn_launch fresh = *review->launch;
    fresh.index_bits = 0; /* a narrow index may be what keeps the grid small */
    fresh = with_planned_block_and_grid(fresh, *review->limits);
    uint64_t running = running_threads(review->launch, review->limits);
    uint64_t possible = running_threads(&fresh, review->limits);
    if (2 * running >= possible)
        return;
    add_finding(review, WARNING, "low_occupancy");
    say(review, "Most of the card is idle: it runs %s thread%s at a time, where it could run %s.",
        number(running).text, plural(running), number(possible).text);
    anyn_launch same_index = fresh_plan(review);
    fresh.index_bits = same_index.index_bits;
    advise(review,
           2 * running_threads(&same_index, review->limits) >= possible ? same_index : fresh);
}

static void old_grid_limit(const struct review *review)
{
    if (review->launch->grid[0] <= OLD_GRID_LIMIT || review->limits->max_grid[0] == OLD_GRID_LIMIT)
        return;
    add_finding(review, WARNING, "old_grid_limit");
    say(review, "More than 65,535 blocks along x fail in code compiled for sm_2x, even on a newer "
                "card. Compile for sm_30 or later, as every nvcc since CUDA 9 does");
}

void find_faults(anyn_verdict *verdict, const anyn_launch *launch, const anyn_limits *limits)
{
    const struct review review = {
        launch, limits, volume(launch->grid), volume(launch->block), launched_threads(launch),
        verdict};
    never_runs(&review, "grid_empty", anyn_zero_axis_(launch->grid, launch->block));
    never_runs(&review, "block_too_large", anyn_large_block_(limits, launch->block));
    never_runs(&review, "grid_too_large",
               anyn_long_axis_(launch->grid, limits->max_grid, "blocks"));
    not_covered(&review);
    index_overflow(&review);
    needs_bounds_check(&review);
    partial_warp(&review);
    low_occupancy(&review);
    old_grid_limit(&review);
}
