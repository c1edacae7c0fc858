/* anyn_primes_test as a call: any length, address and kind of memory; progress; and refusals. */
#include "cases.h"
#include "layout.h"
#include "places.h"
#include "prime_calls.h"
#include "random.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Numbers repeat after a prime number of them, so that a long array needs few references. */
enum { PERIOD = 1009, MARGIN = 64, UNTOUCHED = 0x5a, NO_FLAGS = PLACES };

struct route {
    int numbers, flags; /* places */
    anyn_options options;
};

struct trial {
    anyn_dtype dtype;
    size_t count, offset;
    char *numbers; /* from `offset` */
    uint8_t *want; /* between margins */
    uint64_t primes;
};

/* Half of the trials are nearly all primes, which keeps every queue full. */
static struct trial make_trial(anyn_dtype dtype, size_t count, uint64_t *random)
{
    const struct layout *layout = layout_of(dtype);
    struct trial trial = {dtype, count, one_in(random, 2) ? 0 : random_below(random, 16), 0, 0, 0};
    trial.numbers = allocate(trial.offset + count * layout->bytes);
    trial.want = memset(allocate(count + 2 * MARGIN), UNTOUCHED, count + 2 * MARGIN);
    uint8_t *want = trial.want + MARGIN;
    uint64_t period[PERIOD];
    bool is_dense = one_in(random, 2);
    for (size_t i = 0; i < count && i < PERIOD; i++) {
        do {
            period[i] = random_bits(random) & (layout->largest | layout->sign);
            want[i] = period[i] <= layout->largest && gmp_says_prime(period[i]);
        } while (is_dense && !want[i] && !one_in(random, 1000));
    }
    for (size_t i = 0; i < count; i++) {
        set_element(layout, trial.numbers + trial.offset, (int64_t)i, period[i % PERIOD]);
        want[i] = want[i % PERIOD];
        trial.primes += want[i];
    }
    return trial;
}

/* The numbers end where their allocation does, so that a sanitizer sees any read past them. */
static void check_route(const struct trial *trial, struct route route)
{
    size_t bytes = trial->offset + trial->count * anyn_dtype_size(trial->dtype);
    size_t flag_bytes = trial->count + 2 * MARGIN;
    char *numbers = allocate_in(route.numbers, bytes);
    uint8_t *got = memset(allocate(flag_bytes), UNTOUCHED, flag_bytes);
    uint8_t *flags = route.flags == NO_FLAGS ? NULL : allocate_in(route.flags, flag_bytes);
    assert_ok(anyn_copy(numbers, trial->numbers, bytes));
    assert_ok(anyn_copy(flags, got, flags ? flag_bytes : 0));

    anyn_primes found;
    assert_ok(anyn_primes_test(numbers + trial->offset, trial->count, trial->dtype,
                               flags ? flags + MARGIN : NULL, &found, &route.options));
    assert_int_equal(found.count, trial->primes);
    bool any_on_gpu = route.numbers == IN_DEVICE || route.flags == IN_DEVICE;
    int automatic = any_on_gpu ? ANYN_GPU(0) : ANYN_CPU;
    assert_int_equal(found.device, route.options.device ? route.options.device : automatic);
    if (flags) {
        assert_ok(anyn_copy(got, flags, flag_bytes));
        assert_true(memcmp(got, trial->want, flag_bytes) == 0);
    }
    assert_ok(anyn_free(numbers));
    assert_ok(anyn_free(flags));
    free(got);
}

static void check_trial(struct trial trial, const struct route *routes, size_t route_count)
{
    for (size_t i = 0; i < route_count; i++)
        check_route(&trial, routes[i]);
    free(trial.numbers);
    free(trial.want);
}

/* Around the sizes of a round of lanes, a warp, a block and a round of blocks. */
static void check_lengths(const struct route *routes, size_t route_count)
{
    static const size_t lengths[] = {1, 7, 31, 32, 33, 63, 257, 2047, 2048, 2049, 12345, 140001};
    uint64_t random = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
        anyn_dtype dtype = ANYN_U8 + (i + i / 8) % 8;
        check_trial(make_trial(dtype, lengths[i / 2], &random), routes, route_count);
    }
}

static void any_length_and_address_on_the_cpu(void **state)
{
    static const struct route routes[] = {{IN_HOST, IN_HOST, {.threads = 1}},
                                          {IN_HOST, IN_HOST, {.device = ANYN_CPU}},
                                          {IN_HOST, NO_FLAGS, {0}}};
    check_lengths(routes, COUNT_OF(routes));
}

static void any_length_and_address_on_the_gpu(void **state)
{
    static const struct route routes[] = {{IN_DEVICE, IN_DEVICE, {0}}, {IN_DEVICE, NO_FLAGS, {0}}};
    check_lengths(routes, COUNT_OF(routes));
}

/* The long arrays take several turns of the staging buffers. */
static void every_kind_of_memory_by_every_route(void **state)
{
    struct route routes[PLACES * (NO_FLAGS + 1) * 3];
    size_t count = 0;
    uint64_t random = 2;
    for (int numbers = 0; numbers < PLACES; numbers++)
        for (int flags = 0; flags <= NO_FLAGS; flags++)
            for (int device = ANYN_CPU; device <= ANYN_GPU(0); device++)
                routes[count++] = (struct route){numbers, flags, {.device = device}};
    check_trial(make_trial(ANYN_U64, 1200007, &random), routes, count);
    check_trial(make_trial(ANYN_I16, 9000011, &random), routes, count);
}

/* On the integers from 0, of which there are enough to need more than one round or launch. */
static void check_progress(int device, uint64_t count, uint64_t primes)
{
    uint32_t *numbers;
    assert_ok(anyn_alloc((void **)&numbers, count * sizeof *numbers, device));
    assert_ok(anyn_iota(numbers, 0, count, ANYN_U32, NULL));
    for (int cancels = 1; cancels >= 0; cancels--) {
        struct listener listener;
        anyn_options options = {.threads = 2};
        listen_to(&options, &listener, cancels ? 1 : INT_MAX);
        anyn_primes found = {.count = UNTOUCHED};
        assert_status(anyn_primes_test(numbers, count, ANYN_U32, NULL, &found, &options),
                      cancels ? ANYN_CANCELLED : ANYN_OK);
        assert_int_equal(found.count, cancels ? UNTOUCHED : primes);
        assert_true(listener.is_orderly && listener.done > 0 && (!cancels || listener.done < 1));
    }
    assert_ok(anyn_free(numbers));
}

static void progress_and_cancelling_on_the_cpu(void **state)
{
    check_progress(ANYN_CPU, 1000000, 78498);
}

static void progress_and_cancelling_on_the_gpu(void **state)
{
    check_progress(ANYN_GPU(0), 1 << 28, 14630843);
}

static void an_empty_array_has_no_primes(void **state)
{
    anyn_primes found = {.count = 1};
    assert_ok(anyn_primes_test(NULL, 0, ANYN_I8, NULL, &found, NULL));
    assert_int_equal(found.count, 0);
    assert_int_equal(found.device, ANYN_CPU);
}

static void bad_arguments_are_refused_by_name(void **state)
{
    uint64_t numbers[] = {2, 3, 4};
    uint8_t *bytes = (uint8_t *)numbers;
    anyn_primes found;
    for (anyn_dtype dtype = ANYN_BOOL; anyn_dtype_name(dtype); dtype++)
        if (dtype < ANYN_U8 || dtype > ANYN_I64)
            assert_refusal(anyn_primes_test(numbers, 1, dtype, NULL, &found, NULL), ANYN_INVALID,
                           anyn_dtype_name(dtype));
    assert_refusal(anyn_primes_test(numbers, 1, 0, NULL, &found, NULL), ANYN_INVALID, "type");
    assert_refusal(anyn_primes_test(NULL, 1, ANYN_U64, NULL, &found, NULL), ANYN_INVALID,
                   "numbers");
    assert_refusal(anyn_primes_test(numbers, 1, ANYN_U64, NULL, NULL, NULL), ANYN_INVALID, "found");
    assert_refusal(anyn_primes_test(numbers, 1ULL << 61, ANYN_U64, NULL, &found, NULL),
                   ANYN_INVALID, "memory");
    assert_refusal(anyn_primes_test(numbers, 2, ANYN_U64, bytes + 15, &found, NULL), ANYN_INVALID,
                   "overlaps");
    assert_refusal(anyn_primes_test(numbers + 1, 2, ANYN_U64, bytes + 7, &found, NULL),
                   ANYN_INVALID, "overlaps");
    assert_ok(anyn_primes_test(numbers, 2, ANYN_U64, bytes + 16, &found, NULL));
    anyn_options absent = {.device = ANYN_GPU(1000)};
    assert_int_not_equal(anyn_primes_test(numbers, 0, ANYN_U64, NULL, &found, &absent), ANYN_OK);
}

static void arrays_that_leave_their_allocations_are_refused(void **state)
{
    enum { BYTES = 2 << 20 };
    anyn_primes found;
    void *small = allocate_in(IN_DEVICE, BYTES);
    void *large = allocate_in(IN_HOST, 2 * BYTES);
    assert_refusal(anyn_primes_test(small, BYTES, ANYN_U16, NULL, &found, NULL), ANYN_INVALID,
                   "allocation ends");
    assert_refusal(anyn_primes_test(large, BYTES + 1, ANYN_U8, small, &found, NULL), ANYN_INVALID,
                   "allocation ends");
    assert_ok(anyn_free(small));
    assert_ok(anyn_free(large));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_length_and_address_on_the_cpu),
        ON_GPU(any_length_and_address_on_the_gpu),
        ON_GPU(every_kind_of_memory_by_every_route),
        cmocka_unit_test(progress_and_cancelling_on_the_cpu),
        ON_GPU(progress_and_cancelling_on_the_gpu),
        cmocka_unit_test(an_empty_array_has_no_primes),
        cmocka_unit_test(bad_arguments_are_refused_by_name),
        ON_GPU(arrays_that_leave_their_allocations_are_refused),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
