/* Each call of the library that allocates or uses the driver, on one small picture of noise. */
#include "core/status.h"
#include "tests/failures/injection.h"
#include "tests/failures/trial.h"
#include "tests/failures/works.h"

#include <stdio.h>
#include <string.h>

enum { SIDE = 256, COUNT = SIDE * SIDE, ARRAY_BYTES = COUNT * sizeof(uint64_t), FEW = 4 };

static anyn_options options;
static void *x, *out;
static anyn_match matches[FEW];
static const anyn_comparison floats = {.a_dtype = ANYN_F32, .b_dtype = ANYN_F32};

/* What a failure must leave as it was. */
static union answer {
    anyn_result result;
    anyn_report report;
    anyn_found found;
    anyn_primes primes;
    anyn_verdict verdict;
    anyn_ranking ranking;
    uint64_t counts[FEW];
} answer;

/* Every other column, transposed. */
static anyn_view strided(void)
{
    static const uint64_t shape[] = {SIDE / 2, SIDE};
    static const int64_t strides[] = {2 * sizeof(float), SIDE * sizeof(float)};
    return (anyn_view){x, ANYN_F32, 2, shape, strides};
}

static anyn_image picture(uint64_t side)
{
    return (anyn_image){x, side, side, SIDE, ANYN_U8, 1, false};
}

static anyn_status reduce(void)
{
    return anyn_reduce(x, COUNT, ANYN_F32, ANYN_STATS, &answer.result, &options);
}

static anyn_status reduce_slowly(void)
{
    kernels_are_slow = failed_step() == NO_STEP;
    return anyn_reduce(x, 1, ANYN_U8, ANYN_SUM, &answer.result, &options);
}

/* The second launch is by a graph. */
static anyn_status reduce_again(void)
{
    anyn_result first;
    TRY(anyn_reduce(x, COUNT, ANYN_F32, ANYN_STATS, &first, &options));
    return reduce();
}

static anyn_status reduce_in_chunks(void)
{
    anyn_partial partial;
    TRY(anyn_partial_start(&partial, ANYN_F32, ANYN_MAX, &options));
    TRY(anyn_partial_add(&partial, x, COUNT, 0, &options));
    return anyn_partial_finish(&partial, &answer.result);
}

static anyn_status compare_in_chunks(void)
{
    anyn_compare_partial partial;
    TRY(anyn_compare_start(&partial, &floats));
    TRY(anyn_compare_add(&partial, x, x, COUNT, 0, &options));
    return anyn_compare_finish(&partial, &answer.report);
}

static anyn_status compare(void)
{
    return anyn_compare(x, (float *)x + 1, COUNT, &floats, &answer.report, &options);
}

static anyn_status reduce_view(void)
{
    anyn_view view = strided();
    return anyn_reduce_view(&view, ANYN_STATS, &answer.result, &options);
}

static anyn_status compare_views(void)
{
    anyn_view a = strided();
    anyn_view b = {x, ANYN_U8, a.axes, a.shape, NULL};
    return anyn_compare_views(&a, &b, NULL, &answer.report, &options);
}

static anyn_status histogram(void)
{
    anyn_view view = strided();
    return anyn_histogram(&view, (double[FEW + 1]){-1, 0, 1, 9, 1e9}, FEW, answer.counts, &options);
}

static anyn_status axes(void)
{
    anyn_view view = strided();
    TRY(anyn_reduce_axes(&view, 1, ANYN_ARGMAX, out, ANYN_U64, &options));
    return anyn_reduce_axes(&view, 3, ANYN_VARIANCE, out, ANYN_F64, &options);
}

static anyn_status find_by(anyn_metric metric, uint64_t side)
{
    anyn_image sample = picture(side);
    anyn_image image = picture(SIDE);
    return anyn_find(&sample, &image, &(anyn_search){.metric = metric}, matches, FEW, &answer.found,
                     &options);
}

static anyn_status find_small(void)
{
    return find_by(ANYN_SAD, 4);
}

static anyn_status find_large(void)
{
    return find_by(ANYN_SSD, SIDE / 4);
}

/* It is folded. */
static anyn_status find_thin(void)
{
    anyn_image sample = {x, 1, SIDE / 8, 0, ANYN_U8, 1, false};
    anyn_image image = {x, 2, COUNT / 2, 0, ANYN_U8, 1, false};
    return anyn_find(&sample, &image, NULL, matches, FEW, &answer.found, &options);
}

static anyn_status find_map(void)
{
    anyn_image sample = picture(SIDE / 4);
    anyn_image image = picture(SIDE);
    return anyn_find_map(&sample, &image, ANYN_NCC, out, ANYN_F32, &answer.found, &options);
}

static anyn_status element_wise(void)
{
    for (int i = 0; i < 2; i++) /* a repeat makes the graph that a scratch keeps */
        TRY(anyn_iota(out, 0, COUNT, ANYN_F32, &options));
    TRY(anyn_fill(out, &(float){1}, FEW, ANYN_F32, &options));
    return anyn_axpy(out, 2, x, out, COUNT, ANYN_F32, &options);
}

static anyn_status test_primes(void)
{
    return anyn_primes_test(x, SIDE, ANYN_U64, out, &answer.primes, &options);
}

static anyn_status sieve(void)
{
    const uint64_t lo = options.device == ANYN_CPU ? 1e12 : 1e16; /* which needs large primes */
    return anyn_primes_count(lo, lo + 1000000, &answer.primes, &options);
}

static anyn_status list_primes(void)
{
    return anyn_primes_list(1000000, 2000000, out, COUNT, &answer.primes, &options);
}

static anyn_status count_primes(void)
{
    options.count_method = ANYN_COMBINATORIAL;
    return anyn_primes_count(100000000, 1000000000, &answer.primes, &options);
}

static anyn_status count_share(void)
{
    options.count_method = ANYN_COMBINATORIAL;
    return anyn_primes_count_share(0, 1000000000, 1, 3, &answer.primes, &options);
}

static anyn_status plan(void)
{
    return anyn_launch_plan(&(anyn_launch){.count = COUNT}, &answer.verdict, &options);
}

static anyn_status warm_up(void)
{
    return anyn_warm_up(options.device);
}

static anyn_status memory(void)
{
    TRY(anyn_copy(out, x, ARRAY_BYTES));
    static void *block; /* a failure to free it leaves it to the next attempt */
    if (!block)
        TRY(anyn_alloc(&block, ARRAY_BYTES, options.device));
    anyn_status status = anyn_free(block);
    if (status == ANYN_OK || failed_step() == EXCUSABLE_CALL)
        block = NULL;
    return status;
}

/* ---- Only on a GPU ------------------------------------------------------------------------- */

static anyn_status queue(void)
{
    static anyn_workspace *workspace; /* likewise */
    if (!workspace)
        TRY(anyn_workspace_create(&workspace, options.device));
    TRY(anyn_reduce_async(x, COUNT, ANYN_F32, ANYN_STATS, out, workspace, &options));
    TRY(anyn_compare_async(x, x, COUNT, &floats, out, workspace, &options));
    TRY(anyn_add_async(out, x, x, COUNT, ANYN_F32, &options));
    TRY(anyn_synchronize(options.device, NULL));
    TRY(anyn_workspace_destroy(workspace));
    workspace = NULL;
    return ANYN_OK;
}

/* ---- Choosing one -------------------------------------------------------------------------- */

static const char *const places[] = {"cpu host", "gpu host", "cpu device", "gpu device",
                                     "gpu pinned"};
enum { NO_ARRAYS = 0x3, ANYWHERE = 0xf, ON_GPU = 0x8, PINNED = 0x10 };

static const struct operation {
    const char *name;
    anyn_status (*run)(void);
    unsigned places;
    bool finds_tables_made; /* those of the GPU's sieve, which are many steps */
    bool skips_repeats;
} operations[] = {
#define OPERATION(function) .name = #function, .run = function
    {OPERATION(reduce), .places = ANYWHERE | PINNED},
    {OPERATION(reduce_slowly), .places = ON_GPU},
    {OPERATION(reduce_again), .places = ON_GPU},
    {OPERATION(reduce_in_chunks), .places = ANYWHERE},
    {OPERATION(compare), .places = ANYWHERE},
    {OPERATION(compare_in_chunks), .places = ANYWHERE},
    {OPERATION(reduce_view), .places = ANYWHERE},
    {OPERATION(compare_views), .places = ANYWHERE},
    {OPERATION(histogram), .places = ANYWHERE},
    {OPERATION(axes), .places = ANYWHERE},
    {OPERATION(find_small), .places = ANYWHERE},
    {OPERATION(find_large), .places = ANYWHERE},
    {OPERATION(find_thin), .places = ANYWHERE},
    {OPERATION(find_map), .places = ANYWHERE},
    {OPERATION(element_wise), .places = ANYWHERE},
    {OPERATION(test_primes), .places = ANYWHERE},
    {OPERATION(sieve), .places = NO_ARRAYS},
    {OPERATION(list_primes), .places = ANYWHERE, .finds_tables_made = true},
    {OPERATION(count_primes), .places = NO_ARRAYS, .finds_tables_made = true},
    {OPERATION(count_share), .places = NO_ARRAYS, .finds_tables_made = true},
    {OPERATION(plan), .places = NO_ARRAYS},
    {OPERATION(warm_up), .places = NO_ARRAYS, .skips_repeats = true},
    {OPERATION(memory), .places = ANYWHERE},
    {OPERATION(queue), .places = ON_GPU | PINNED},
    {0},
};

void list_operations(void)
{
    for (const struct operation *operation = operations; operation->name; operation++)
        for (unsigned i = 0; i < sizeof places / sizeof *places; i++)
            if (operation->places >> i & 1)
                printf("%s %s\n", operation->name, places[i]);
}

static bool succeeds(const void *context)
{
    static const union answer untouched;
    const struct operation *operation = context;
    answer = untouched;
    if (operation->run() != ANYN_OK) {
        require(memcmp((char *)&answer, (const char *)&untouched, sizeof answer) == 0,
                "a failure leaves the answer as it was");
        return false;
    }
    fwrite(&answer, sizeof answer, 1, stdout);
    fwrite(matches, sizeof matches, 1, stdout);
    fwrite(out, COUNT, 1, stdout);
    return true;
}

static void allocate_in(void **array, const char *place)
{
    int device = strcmp(place, "host") == 0 ? ANYN_CPU : ANYN_GPU(0);
    anyn_status status = strcmp(place, "pinned") == 0
                             ? anyn_alloc_pinned(array, ARRAY_BYTES, device)
                             : anyn_alloc(array, ARRAY_BYTES, device);
    require(status == ANYN_OK, "there is such memory");
    memset(*array, 0, ARRAY_BYTES);
}

int try_operation(char **words)
{
    const struct operation *operation = operations;
    while (operation->name && strcmp(operation->name, words[0]) != 0)
        operation++;
    require(operation->name, "there is such an operation");
    options.device = strcmp(words[1], "cpu") == 0 ? ANYN_CPU : ANYN_GPU(0);
    allocate_in(&x, words[2]);
    allocate_in(&out, words[2]);
    for (uint32_t i = 0; i < COUNT; i++)
        ((float *)x)[i] = (float)(i * i % 65521) / 7;
    if (operation->finds_tables_made && options.device != ANYN_CPU)
        require(anyn_warm_up(options.device) == ANYN_OK, "the GPU warms up");
    return fail_in_turn(&(struct work){
        .succeeds = succeeds, .context = operation, .skips_repeats = operation->skips_repeats});
}
