/* Seeded random arrays go through every instruction set, several thread counts and the GPU, and
 * each answer must equal the reference's bit for bit. This file chooses the trials.
 * --quick makes a few hundred calls that reach every type, set of figures and kind of data. */
#include "cuda/gpu.h"
#include "harness_check.h"
#include "layout.h"
#include "random.h"
#include "testing.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static struct backend backends[MAX_BACKENDS];
static int backend_count;
static uint64_t wrong[MAX_BACKENDS];
static uint64_t choices; /* the random state */
static uint64_t seed, trial_count;
static uint64_t only_trial; /* repeats one trial of a run with the same arguments */

/* 0 stands for a random mix. */
static const unsigned figure_sets[] = {ANYN_MIN,
                                       ANYN_MAX,
                                       ANYN_ARGMIN,
                                       ANYN_ARGMAX,
                                       ANYN_SUM,
                                       ANYN_MEAN,
                                       ANYN_VARIANCE,
                                       ANYN_NONFINITE,
                                       ANYN_MIN | ANYN_MAX,
                                       ANYN_ARGMIN | ANYN_ARGMAX,
                                       ANYN_STATS,
                                       0};
enum { FIGURE_SETS = COUNT_OF(figure_sets) };

static struct trial new_trial(anyn_dtype dtype, uint64_t length)
{
    struct trial trial = {.run_seed = seed, .number = ++trial_count};
    int size = layout_of(dtype)->bytes;
    trial.sample = random_sample(dtype, length, &choices);
    /* Aligned at the start, at the end, as an element, or not at all. */
    size_t any = random_below(&choices, 64);
    size_t offsets[] = {0, -length * size % 64, any - any % size, any};
    trial.offset = offsets[random_below(&choices, COUNT_OF(offsets))];
    return trial;
}

static void add_query(struct trial *trial, unsigned figures, bool skip_nan)
{
    static const uint32_t ddofs[] = {0, 0, 1, 2, 50};
    struct query *query = &trial->queries[trial->query_count++];
    query->figures = figures ? figures : 1 + random_below(&choices, ANYN_STATS);
    query->options.skip_nan = skip_nan;
    query->options.ddof = ddofs[random_below(&choices, COUNT_OF(ddofs))];
}

static void run_on(const struct trial *trial, int first_backend, int count)
{
    if (only_trial ? trial->number == only_trial : trial->number % test_extent.every == 0)
        check_trial(trial, backends + first_backend, count, wrong + first_backend);
}

/* Asks for everything, for the sum, and for `more` other sets of figures. */
static void run(struct trial trial, int more)
{
    add_query(&trial, ANYN_STATS, !one_in(&choices, 4));
    add_query(&trial, ANYN_SUM, !one_in(&choices, 4));
    for (int i = 0; i < more; i++) {
        unsigned figures = figure_sets[random_below(&choices, FIGURE_SETS)];
        add_query(&trial, figures, one_in(&choices, 2));
    }
    run_on(&trial, 0, backend_count);
}

static void assert_all_right(void)
{
    bool all_right = true;
    for (int i = 0; i < backend_count; i++) {
        if (wrong[i] != 0)
            print_error("%s: %" PRIu64 " wrong answers\n", backends[i].name, wrong[i]);
        all_right &= wrong[i] == 0;
        wrong[i] = 0;
    }
    assert_true(all_right);
}

static void every_kind_and_question(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (enum kind kind = 0; kind < KINDS; kind++) {
            uint64_t lengths[] = {1 + random_below(&choices, 200), 50000};
            for (size_t i = 0; i < COUNT_OF(lengths); i++) {
                struct trial trial = new_trial(dtype, lengths[i]);
                trial.sample.kind = kind;
                for (int q = 0; q < 2 * FIGURE_SETS; q++)
                    add_query(&trial, figure_sets[q / 2], q % 2);
                run_on(&trial, 0, backend_count);
            }
        }
    }
    assert_all_right();
}

static void short_lengths(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (uint64_t length = 0; length <= 70; length++)
            run(new_trial(dtype, length), length <= 2 ? 20 : 2);
        for (uint64_t length = 1023; length <= 1025; length++)
            run(new_trial(dtype, length), 8);
    }
    assert_all_right();
}

/* Every vector, block, tile and thread's share, on either device, is a power of two in size. */
static void lengths_around_tiles(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (uint64_t bytes = 128; bytes <= 4 << 20; bytes *= 2) {
            uint64_t tile = bytes / layout_of(dtype)->bytes;
            for (uint64_t length = tile - 1; length <= tile + 1; length++)
                if (bytes <= 512 << 10 || one_in(&choices, 3) ||
                    (bytes == 4 << 20 && length > tile))
                    run(new_trial(dtype, length), 3);
        }
    }
    assert_all_right();
}

static void every_offset(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (size_t offset = 0; offset < 64; offset++) {
            uint64_t most_bytes[] = {100, 40000};
            for (size_t i = 0; i < COUNT_OF(most_bytes); i++) {
                uint64_t length = random_below(&choices, most_bytes[i] / layout_of(dtype)->bytes);
                struct trial trial = new_trial(dtype, 1 + length);
                trial.offset = offset;
                run(trial, 2);
            }
        }
    }
    assert_all_right();
}

/* Fast exact sums work within windows of exponents. This fills each to the brim, and past it. */
static void every_spread_of_exponents(void **state)
{
    const enum kind kinds[] = {CANCELLING, FULL_TOP, FULL_MIDDLE, REPEATED, REPEATED, REPEATED};
    for (anyn_dtype dtype = ANYN_F16; dtype <= LAST_DTYPE; dtype++) {
        int most = top_binade(layout_of(dtype));
        for (int binades = 0; binades <= most; binades += binades < 306 ? 1 : 29) {
            for (size_t i = 0; i < COUNT_OF(kinds); i++) {
                struct trial trial = new_trial(dtype, 8192 + random_below(&choices, 4096));
                trial.sample.kind = kinds[i];
                trial.sample.binades = binades;
                run(trial, 0);
            }
        }
    }
    assert_all_right();
}

/* Long enough for a GPU thread's narrow counters to wrap, and for several staging buffers. Floats
 * get so few blocks that each carries its sums several times. */
static void long_arrays(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        int size = layout_of(dtype)->bytes;
        uint64_t bytes = LARGEST_SAMPLE_BYTES / 2;
        bytes += random_below(&choices, bytes / 8 * size);
        gpu_limit_grids(layout_of(dtype)->fraction_bits ? 3 : UINT_MAX);
        run(new_trial(dtype, bytes / size), 2);
    }
    gpu_limit_grids(UINT_MAX);
    assert_all_right();
}

/* The back ends take turns. Each type meets each set of figures twice, on different ones. */
static void quick_tour(void **state)
{
    for (anyn_dtype dtype = FIRST_DTYPE; dtype <= LAST_DTYPE; dtype++) {
        for (int i = 0; i < 2 * FIGURE_SETS; i++) {
            uint64_t bytes = random_below(&choices, one_in(&choices, 8) ? 700000 : 70000);
            struct trial trial = new_trial(dtype, bytes / layout_of(dtype)->bytes);
            trial.sample.kind = (i + 5 * dtype) % KINDS;
            add_query(&trial, figure_sets[i / 2], i % 2);
            run_on(&trial, (int)(trial.number % backend_count), 1);
        }
    }
    assert_all_right();
}

static void cpu_takes_part(void **state)
{
    backend_count += add_cpu_backends(backends + backend_count);
}

static void gpu_takes_part(void **state)
{
    backend_count += add_gpu_backends(backends + backend_count);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest devices[] = {cmocka_unit_test(cpu_takes_part), ON_GPU(gpu_takes_part)};
    const struct CMUnitTest quick[] = {cmocka_unit_test(quick_tour)};
    const struct CMUnitTest thorough[] = {cmocka_unit_test(short_lengths),
                                          cmocka_unit_test(every_kind_and_question),
                                          cmocka_unit_test(lengths_around_tiles),
                                          cmocka_unit_test(every_offset),
                                          cmocka_unit_test(every_spread_of_exponents),
                                          cmocka_unit_test(long_arrays)};
    setenv("ANYN_THREADS", "7", false);
    choices = seed = test_setting("ANYN_SEED", 1);
    only_trial = test_setting("ANYN_TRIAL", 0);
    int failed = run_chosen(devices, COUNT_OF(devices), argc, argv);
    if (backend_count != 0)
        failed += test_extent.quick ? cmocka_run_group_tests(quick, NULL, NULL)
                                    : cmocka_run_group_tests(thorough, NULL, NULL);
    release_backends();
    return failed != 0;
}
