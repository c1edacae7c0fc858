/* Comparisons: seeded cases of every two types, against MPFR, by every route. All must give the
 * same bits. `--every N` runs only that share of them. */
#include "compare/marks.h"
#include "cpu/isa.h"
#include "cuda/gpu.h"
#include "expected.h"
#include "layout.h"
#include "places.h"
#include "random.h"
#include "reports.h"

#include <fenv.h>
#include <limits.h>
#include <stdlib.h>

enum { A, B, ARRAYS };
enum { MARGIN = 320, LONGEST_BYTES = 24 << 20, ROOM = LONGEST_BYTES + 2 * MARGIN };

struct trial {
    int number;
    struct compare_case c;
    size_t offsets[ARRAYS], sizes[ARRAYS];
    anyn_report want;
    uint64_t *marks;
};

static char *arenas[PLACES][ARRAYS]; /* the host's always hold the trial */
static anyn_workspace *workspace;
static anyn_report *pinned_report;

static uint64_t random_count(uint64_t *random, size_t size, bool is_long)
{
    static const size_t edges[] = {0,        64,       512,    2 << 10, 4 << 10,
                                   16 << 10, 32 << 10, 100000, 100000,  300000};
    if (is_long)
        return (LONGEST_BYTES - random_below(random, LONGEST_BYTES / 2)) /
               (size < 4 ? 2 * size : size);
    size_t bytes = edges[random_below(random, COUNT_OF(edges))] + random_below(random, 80);
    return (bytes < 40 ? bytes / 4 : bytes - 40) / size;
}

/* What surrounds the arrays would differ, if it were read. */
static void lay_out(struct trial *trial, uint64_t *random)
{
    const struct compare_case *c = &trial->c;
    size_t common = one_in(random, 2) ? 0 : 16 * random_below(random, 16);
    bool is_skewed = one_in(random, 2);
    for (int side = A; side < ARRAYS; side++) {
        const struct layout *layout =
            layout_of(side == A ? c->comparison.a_dtype : c->comparison.b_dtype);
        size_t skew = is_skewed ? random_below(random, 64) : 0;
        trial->sizes[side] = layout->bytes;
        trial->offsets[side] = common + skew - (one_in(random, 4) ? 0 : skew % layout->bytes);
        char *array = arenas[IN_HOST][side] + trial->offsets[side];
        memset(arenas[IN_HOST][side], side == A ? 0x7b : 0, MARGIN);
        memset(array + c->count * layout->bytes, side == A ? 0x7b : 0, MARGIN);
        for (uint64_t i = 0; i < c->count; i++)
            set_element(layout, array, (int64_t)i, (side == A ? c->a : c->b)[c->picks[i]]);
    }
}

/* Every other trial is of one type. The rest go through each two. */
static void make_trial(struct trial *trial, int number, bool is_long, uint64_t *random)
{
    anyn_dtype a = FIRST_DTYPE + number / 2 % LAST_DTYPE;
    anyn_dtype b =
        number % 2 ? (anyn_dtype)(FIRST_DTYPE + number / 2 / LAST_DTYPE % LAST_DTYPE) : a;
    size_t size = anyn_dtype_size(anyn_dtype_size(a) > anyn_dtype_size(b) ? a : b);
    trial->number = number;
    make_compare_case(&trial->c, a, b, random_count(random, size, is_long), random);
    lay_out(trial, random);
    size_t mark_bytes = (trial->c.count / 64 + 1) * sizeof(uint64_t);
    trial->marks = memset(allocate(mark_bytes), 0, mark_bytes);
    trial->want = reference_report(&trial->c, trial->marks);
}

static void expect(const struct trial *trial, anyn_report got, const char *route)
{
    assert_report(got, trial->want, &trial->c.comparison, trial->number, route);
}

static void send(const char **arrays, const struct trial *trial, const enum place *places)
{
    for (int side = A; side < ARRAYS; side++) {
        char *arena = arenas[places[side]][side];
        size_t bytes = trial->offsets[side] + trial->c.count * trial->sizes[side] + MARGIN;
        if (places[side] != IN_HOST)
            assert_ok(anyn_copy(arena, arenas[IN_HOST][side], bytes));
        arrays[side] = arena + trial->offsets[side];
    }
}

static anyn_report in_one_call(const struct trial *trial, const char *const *arrays,
                               anyn_options options)
{
    anyn_report report;
    assert_ok(anyn_compare(arrays[A], arrays[B], trial->c.count, &trial->c.comparison, &report,
                           &options));
    return report;
}

/* From the last chunk to the first, into two partials. */
static anyn_report in_chunks(const struct trial *trial, const char *const *arrays, uint64_t *random)
{
    anyn_compare_partial partials[2];
    anyn_report report;
    for (int i = 0; i < 2; i++)
        assert_ok(anyn_compare_start(&partials[i], &trial->c.comparison));
    for (uint64_t end = trial->c.count, first; end != 0; end = first) {
        first = one_in(random, 4) ? 0 : random_below(random, end);
        assert_ok(anyn_compare_add(&partials[one_in(random, 2)],
                                   arrays[A] + first * trial->sizes[A],
                                   arrays[B] + first * trial->sizes[B], end - first, first, NULL));
    }
    assert_ok(anyn_compare_merge(&partials[0], &partials[1]));
    assert_ok(anyn_compare_finish(&partials[0], &report));
    return report;
}

static void on_every_instruction_set(const struct trial *trial, uint64_t *random)
{
    const char *arrays[ARRAYS];
    size_t mark_bytes = (trial->c.count + 63) / 64 * sizeof(uint64_t);
    uint64_t *marks = allocate(mark_bytes + 1);
    send(arrays, trial, (enum place[]){IN_HOST, IN_HOST});
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++)
        expect(trial,
               in_one_call(trial, arrays, (anyn_options){.threads = random_below(random, 4)}),
               isa_name(isa));
    assert_int_equal(fesetround(FE_UPWARD), 0);
    anyn_report chunked = in_chunks(trial, arrays, random);
    assert_ok(compare_mark(marks, arrays[A], arrays[B], trial->c.count, &trial->c.comparison));
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    expect(trial, chunked, "chunks, rounding upward");
    assert_true(memcmp(marks, trial->marks, mark_bytes) == 0);
    free(marks);
}

static void on_the_gpu(const struct trial *trial, uint64_t *random)
{
    const char *arrays[ARRAYS];
    send(arrays, trial, (enum place[]){IN_DEVICE, IN_DEVICE});
    /* Only a block's later tiles meet a bar that earlier ones have raised. */
    gpu_limit_grids(1 + random_below(random, 2));
    expect(trial, in_one_call(trial, arrays, (anyn_options){0}), "the GPU, with few blocks");
    gpu_limit_grids(UINT_MAX);
    expect(trial, in_one_call(trial, arrays, (anyn_options){0}), "the GPU");
    expect(trial, in_chunks(trial, arrays, random), "the GPU, in chunks");
    memset(pinned_report, 0xff, sizeof *pinned_report);
    assert_ok(anyn_compare_async(arrays[A], arrays[B], trial->c.count, &trial->c.comparison,
                                 pinned_report, workspace, NULL));
    assert_ok(anyn_synchronize(ANYN_GPU(0), NULL));
    assert_int_equal(pinned_report->device, ANYN_GPU(0));
    expect(trial, *pinned_report, "the GPU, asynchronously");
    for (int device = ANYN_CPU; device <= ANYN_GPU(0); device += 2) {
        send(arrays, trial,
             (enum place[]){random_below(random, PLACES), random_below(random, PLACES)});
        anyn_report report = in_one_call(trial, arrays, (anyn_options){.device = device});
        assert_int_equal(report.device, device);
        expect(trial, report, device == ANYN_CPU ? "the CPU, staged" : "the GPU, staged");
    }
}

static void run_trials(void (*check)(const struct trial *, uint64_t *), int places, int long_every)
{
    enum { TRIALS = 9000 };
    for (int i = 0; i < places * ARRAYS; i++)
        arenas[i / ARRAYS][i % ARRAYS] = allocate_in(i / ARRAYS, ROOM);
    for (int number = 0; number < TRIALS; number += (int)test_extent.every) {
        uint64_t random = number;
        struct trial trial;
        make_trial(&trial, number, number % long_every == long_every - 1, &random);
        check(&trial, &random);
        free(trial.c.picks);
        free(trial.marks);
    }
    for (int i = 0; i < places * ARRAYS; i++)
        assert_ok(anyn_free(arenas[i / ARRAYS][i % ARRAYS]));
}

static void the_cpu_matches_mpfr(void **state)
{
    run_trials(on_every_instruction_set, 1, 1117);
}

static void the_gpu_matches_mpfr(void **state)
{
    pinned_report = allocate_in(IN_PINNED, sizeof *pinned_report);
    assert_ok(anyn_workspace_create(&workspace, ANYN_GPU(0)));
    run_trials(on_the_gpu, PLACES, 223);
    assert_ok(anyn_workspace_destroy(workspace));
    assert_ok(anyn_free(pinned_report));
}

int main(int argc, char **argv)
{
    setenv("ANYN_THREADS", "3", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_matches_mpfr),
        ON_GPU(the_gpu_matches_mpfr),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
