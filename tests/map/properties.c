/* axpy, add, fill and iota: seeded cases at every alignment, against MPFR, by every route. */
#include "cpu/isa.h"
#include "expected.h"
#include "layout.h"
#include "places.h"
#include "random.h"
#include "samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum operation { AXPY, ADD, FILL, IOTA, OPERATIONS };
enum { OUT, X, Y, ARRAYS };

/* Inputs repeat after a prime number of elements, so that a long case needs few references. */
enum { PERIOD = 1009, MARGIN = 128, LONGEST_BYTES = 9 << 20, ROOM = LONGEST_BYTES + 2 * MARGIN };

struct trial {
    enum operation operation;
    anyn_dtype dtype;
    uint64_t count;
    double a;
    int64_t first;
    int in_place; /* X or Y if the output is that array, else OUT */
    size_t offsets[ARRAYS];
    char *images[ARRAYS], *want; /* each array with its margins, before; and the output after */
};

struct route {
    enum place places[ARRAYS];
    anyn_options options;
    bool asynchronous;
};

static char *arenas[PLACES][ARRAYS];

static size_t image_bytes(const struct trial *trial)
{
    return trial->count * layout_of(trial->dtype)->bytes + 2 * (size_t)MARGIN;
}

static uint64_t random_count(uint64_t *random, size_t size, bool is_long)
{
    static const size_t edges[] = {0, 16, 32, 256, 16 << 10, 32 << 10, 64 << 10};
    if (is_long)
        return (LONGEST_BYTES - random_below(random, LONGEST_BYTES / 2)) / size;
    size_t bytes = edges[random_below(random, COUNT_OF(edges))] + random_below(random, 160);
    return (bytes < 80 ? bytes : bytes - 80) / size;
}

/* A range that the type holds, often across a value where rounding changes or meets a tie. */
static void choose_range(struct trial *trial, uint64_t *random)
{
    const struct layout *layout = layout_of(trial->dtype);
    int top = top_binade(layout) - layout->bias;
    int64_t highest = top >= 62               ? INT64_MAX
                      : layout->fraction_bits ? (int64_t)7 << (top - 2)
                                              : (int64_t)layout->largest;
    highest = trial->dtype == ANYN_BOOL ? 1 : highest;
    int64_t lowest = layout->sign ? -highest : 0;
    trial->count = trial->count <= (uint64_t)highest ? trial->count : (uint64_t)highest + 1;
    int64_t centre = (int64_t)random_below(random, 512) << random_below(random, 54);
    int64_t first = (one_in(random, 2) ? centre : -centre) - (int64_t)trial->count / 2;
    int64_t last_first = trial->count ? highest - ((int64_t)trial->count - 1) : highest;
    trial->first = first < lowest ? lowest : first > last_first ? last_first : first;
}

static uint64_t expected(const struct trial *trial, uint64_t index)
{
    const struct layout *layout = layout_of(trial->dtype);
    if (trial->operation == IOTA)
        return reference_iota(trial->dtype, trial->first + (int64_t)index);
    if (trial->operation == FILL)
        return get_element(layout, &trial->a, 0);
    if (index >= PERIOD)
        return get_element(layout, trial->want + trial->offsets[OUT], index - PERIOD);
    return reference_axpy(trial->dtype, trial->operation == ADD ? 1 : trial->a,
                          get_element(layout, trial->images[X] + trial->offsets[X], index),
                          get_element(layout, trial->images[Y] + trial->offsets[Y], index));
}

static void make_arrays(struct trial *trial, uint64_t *random)
{
    size_t size = anyn_dtype_size(trial->dtype);
    for (int i = 0; i < ARRAYS; i++) {
        struct sample sample =
            random_sample(trial->dtype, trial->count < PERIOD ? trial->count : PERIOD, random);
        size_t offset = random_below(random, 64);
        trial->offsets[i] = MARGIN / 2 + (one_in(random, 3)   ? 0
                                          : one_in(random, 4) ? offset
                                                              : offset / size * size);
        trial->images[i] = memset(allocate(image_bytes(trial)), 0x5a + i, image_bytes(trial));
        char *array = trial->images[i] + trial->offsets[i];
        fill_sample(array, &sample);
        for (size_t byte = PERIOD * size; byte < trial->count * size; byte++)
            array[byte] = array[byte - PERIOD * size];
    }
    trial->offsets[OUT] = trial->offsets[trial->in_place];
    trial->want =
        memcpy(allocate(image_bytes(trial)), trial->images[trial->in_place], image_bytes(trial));
    for (uint64_t i = 0; i < trial->count; i++)
        set_element(layout_of(trial->dtype), trial->want + trial->offsets[OUT], (int64_t)i,
                    expected(trial, i));
}

static struct trial make_trial(int number, bool is_long, uint64_t *random)
{
    static const double scalars[] = {0,      -0.0,  1,     -1,       0.1, 0x1p-20,
                                     0x1p17, 1e-42, 1e300, INFINITY, NAN};
    struct trial trial = {.operation = number % OPERATIONS};
    bool reads = trial.operation <= ADD;
    trial.dtype =
        reads ? ANYN_F16 + number / OPERATIONS % 4 : FIRST_DTYPE + number / OPERATIONS % LAST_DTYPE;
    trial.count = random_count(random, anyn_dtype_size(trial.dtype), is_long);
    trial.a = one_in(random, 2) ? scalars[random_below(random, COUNT_OF(scalars))]
                                : (double)(int64_t)random_bits(random) * 0x1p-62;
    trial.in_place = reads ? (int)random_below(random, ARRAYS) : OUT;
    if (trial.operation == IOTA)
        choose_range(&trial, random);
    make_arrays(&trial, random);
    return trial;
}

static anyn_status call(const struct trial *trial, const struct route *route, char *const *at)
{
    const anyn_options *options = &route->options;
    bool later = route->asynchronous;
    switch (trial->operation) {
    case AXPY:
        return (later ? anyn_axpy_async : anyn_axpy)(at[OUT], trial->a, at[X], at[Y], trial->count,
                                                     trial->dtype, options);
    case ADD:
        return (later ? anyn_add_async : anyn_add)(at[OUT], at[X], at[Y], trial->count,
                                                   trial->dtype, options);
    case FILL:
        return (later ? anyn_fill_async : anyn_fill)(at[OUT], &trial->a, trial->count, trial->dtype,
                                                     options);
    default:
        return (later ? anyn_iota_async : anyn_iota)(at[OUT], trial->first, trial->count,
                                                     trial->dtype, options);
    }
}

static void check(const struct trial *trial, const struct route *route, int number)
{
    char *at[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        assert_ok(anyn_copy(arenas[route->places[i]][i], trial->images[i], image_bytes(trial)));
        at[i] = arenas[route->places[i]][i] + trial->offsets[i];
    }
    at[OUT] = at[trial->in_place];
    assert_ok(call(trial, route, at));
    if (route->asynchronous)
        assert_ok(anyn_synchronize(ANYN_GPU(0), NULL));
    char *got = allocate(image_bytes(trial));
    assert_ok(anyn_copy(got, at[OUT] - trial->offsets[OUT], image_bytes(trial)));
    for (size_t byte = 0; byte < image_bytes(trial); byte++)
        if (got[byte] != trial->want[byte])
            fail_msg("trial %d (operation %d, %s, %" PRIu64
                     " elements) on %s, device %d, places %d%d%d: "
                     "byte %td is %#x, not %#x",
                     number, trial->operation, anyn_dtype_name(trial->dtype), trial->count,
                     isa_name(current_isa()), route->options.device, route->places[OUT],
                     route->places[X], route->places[Y], (ptrdiff_t)(byte - trial->offsets[OUT]),
                     (uint8_t)got[byte], (uint8_t)trial->want[byte]);
    free(got);
}

static void on_every_instruction_set(const struct trial *trial, int number, uint64_t *random)
{
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++)
        check(trial, &(struct route){.options.threads = random_below(random, 4)}, number);
}

static void on_the_gpu(const struct trial *trial, int number, uint64_t *random)
{
    struct route route = {{IN_DEVICE, IN_DEVICE, IN_DEVICE}, .asynchronous = one_in(random, 2)};
    check(trial, &route, number);
    route.asynchronous = false;
    for (int device = ANYN_CPU; device <= ANYN_GPU(0); device++) {
        for (int i = 0; i < ARRAYS; i++)
            route.places[i] = random_below(random, PLACES);
        route.options.device = device;
        check(trial, &route, number);
    }
}

static void run_trials(void (*send)(const struct trial *, int, uint64_t *), int places)
{
    enum { TRIALS = 1500, LONG_EVERY = 73 };
    uint64_t random = 1;
    for (int i = 0; i < places * ARRAYS; i++)
        arenas[i / ARRAYS][i % ARRAYS] = allocate_in(i / ARRAYS, ROOM);
    for (int number = 0; number < TRIALS; number++) {
        struct trial trial = make_trial(number, number % LONG_EVERY == 0, &random);
        send(&trial, number, &random);
        for (int i = 0; i < ARRAYS; i++)
            free(trial.images[i]);
        free(trial.want);
    }
    for (int i = 0; i < places * ARRAYS; i++)
        assert_ok(anyn_free(arenas[i / ARRAYS][i % ARRAYS]));
}

static void the_cpu_matches_mpfr(void **state)
{
    run_trials(on_every_instruction_set, 1);
}

static void the_gpu_matches_mpfr(void **state)
{
    run_trials(on_the_gpu, PLACES);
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
