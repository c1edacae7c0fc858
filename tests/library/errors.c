/* A bad call gets a status and a message that names the cause, leaves its outputs alone, and does
 * no harm to the next call. */
#include "testing.h"

#include <math.h>
#include <string.h>

static const float x[] = {1, 3, 2};

/* Every call that should fail writes here, if anywhere. */
static union {
    anyn_result result;
    anyn_partial partial;
    float f32;
    double f64;
    int32_t i32;
    uint32_t u32;
    uint8_t u8;
} out, untouched;

static int mark_outputs(void **state)
{
    memset(&untouched, 0x5a, sizeof untouched);
    out = untouched;
    return 0;
}

#define assert_refused(call, want, cause) (assert_refusal(call, want, cause), check_aftermath())

static void check_aftermath(void)
{
    assert_memory_equal(&out, &untouched, sizeof out);
    float best = 0;
    assert_ok(anyn_max(x, 3, &best));
    assert_true(best == 3);
}

static anyn_status max_with(anyn_options options)
{
    return anyn_reduce(x, 3, ANYN_F32, ANYN_MAX, &out.result, &options);
}

static void null_pointers(void **state)
{
    const float *none = NULL;
    float *nowhere = NULL;
    assert_refused(anyn_max(none, 3, &out.f32), ANYN_INVALID, "`data` is NULL");
    assert_refused(anyn_max(x, 3, nowhere), ANYN_INVALID, "`out` is NULL");
    assert_refused(anyn_minmax(x, 3, &out.f32, nowhere), ANYN_INVALID, "NULL");
    assert_refused(anyn_stats(x, 3, NULL), ANYN_INVALID, "`result` is NULL");
    assert_refused(anyn_reduce_async(x, 3, ANYN_F32, ANYN_MAX, &out.result, NULL, NULL),
                   ANYN_INVALID, "`workspace` is NULL");
    assert_refused(anyn_partial_start(NULL, ANYN_F32, ANYN_MAX, NULL), ANYN_INVALID, "NULL");
    assert_refused(anyn_cpu_describe(NULL), ANYN_INVALID, "`info` is NULL");
    assert_refused(anyn_alloc(NULL, 1, ANYN_CPU), ANYN_INVALID, "`pointer` is NULL");
}

static void memory_that_cannot_be_had_or_freed(void **state)
{
    char *memory;
    assert_refused(anyn_alloc((void **)&out, SIZE_MAX, ANYN_CPU), ANYN_NO_MEMORY, "out of host");
    assert_ok(anyn_alloc((void **)&memory, 100, ANYN_CPU));
    assert_refused(anyn_free(memory + 16), ANYN_INVALID, "does not come from anyn_alloc");
    assert_ok(anyn_free(memory));
    assert_ok(anyn_free(NULL));
}

static void bad_types(void **state)
{
    const int types[] = {0, ANYN_F8_E5M2 + 1, -1};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        anyn_dtype bad = (anyn_dtype)types[i];
        assert_refused(anyn_reduce(x, 3, bad, ANYN_MAX, &out.result, NULL), ANYN_INVALID, "type");
        assert_refused(anyn_partial_start(&out.partial, bad, ANYN_MAX, NULL), ANYN_INVALID, "type");
        assert_refused(anyn_reduce_into(x, 3, ANYN_F32, ANYN_MAX, &out, bad), ANYN_INVALID, "type");
        assert_int_equal(anyn_dtype_size(bad), 0);
        assert_null(anyn_dtype_name(bad));
    }
}

static void unsuitable_outputs(void **state)
{
    assert_refused(anyn_max(x, 3, &out.f64), ANYN_INVALID, "own type");
    assert_refused(anyn_argmax(x, 3, &out.u8), ANYN_INVALID, "32- or 64-bit");
    assert_refused(anyn_sum(x, 3, &out.i32), ANYN_INVALID, "a double or a float");
    assert_refused(anyn_mean(x, 3, &out.f32), ANYN_INVALID, "a double");
    assert_refused(anyn_reduce_into(x, 3, ANYN_F32, ANYN_STATS, &out, ANYN_F64), ANYN_INVALID,
                   "anyn_reduce");
}

static void bad_figures_and_options(void **state)
{
    assert_refused(anyn_reduce(x, 3, ANYN_F32, 0, &out.result, NULL), ANYN_INVALID, "figures");
    assert_refused(anyn_reduce(x, 3, ANYN_F32, ANYN_STATS + 1, &out.result, NULL), ANYN_INVALID,
                   "figures");
    assert_refused(max_with((anyn_options){.reserved[0] = 1}), ANYN_INVALID, "does not know");
    assert_refused(max_with((anyn_options){.device = -2}), ANYN_INVALID, "no device");
    assert_refused(anyn_max(x, UINT64_MAX / 4, &out.f32), ANYN_INVALID, "more than memory");
}

static void a_gpu_that_is_not_there(void **state)
{
    int count = -1;
    anyn_status status = anyn_gpu_count(&count);
    assert_status(status, count == 0 ? ANYN_NO_GPU : ANYN_OK);
    assert_refused(max_with((anyn_options){.device = ANYN_GPU(count)}), ANYN_NO_GPU, "GPU");
    assert_refused(anyn_alloc((void **)&out, 64, ANYN_GPU(count)), ANYN_NO_GPU, "GPU");
    assert_refused(anyn_warm_up(ANYN_GPU(count)), ANYN_NO_GPU, "GPU");
}

static void too_few_values(void **state)
{
    assert_refused(anyn_max(x, 0, &out.f32), ANYN_EMPTY, "no elements");
    assert_refused(anyn_mean(x, 0, &out.f64), ANYN_EMPTY, "no elements");

    anyn_result result;
    const float nan = NAN;
    assert_refused(
        anyn_reduce(&nan, 1, ANYN_F32, ANYN_MIN, &result, &(anyn_options){.skip_nan = 1}),
        ANYN_EMPTY, "NaN");
    assert_refused(anyn_reduce(x, 3, ANYN_F32, ANYN_STATS, &result, &(anyn_options){.ddof = 3}),
                   ANYN_EMPTY, "ddof 3");
    assert_int_equal(result.missing, ANYN_VARIANCE);
    assert_true(result.mean == 2);
}

static void sums_too_large_for_their_output(void **state)
{
    const int32_t terms[] = {1, INT32_MAX, INT32_MIN, -1};
    assert_refused(anyn_sum(terms, 2, &out.i32), ANYN_OVERFLOW, "i32");
    assert_refused(anyn_sum(terms + 2, 2, &out.i32), ANYN_OVERFLOW, "i32");
    assert_refused(anyn_sum(terms + 3, 1, &out.u32), ANYN_OVERFLOW, "u32");

    int32_t sum;
    assert_ok(anyn_sum(terms + 1, 1, &sum));
    assert_int_equal(sum, INT32_MAX);
    assert_ok(anyn_sum(terms + 2, 1, &sum));
    assert_int_equal(sum, INT32_MIN);
}

static void a_partial_that_was_never_started(void **state)
{
    anyn_partial started;
    assert_ok(anyn_partial_start(&started, ANYN_F32, ANYN_MAX, NULL));
    assert_refused(anyn_partial_add(&out.partial, x, 3, 0, NULL), ANYN_INVALID, "partial_start");
    assert_refused(anyn_partial_merge(&out.partial, &started), ANYN_INVALID, "partial_start");
    assert_refused(anyn_partial_merge(&started, &out.partial), ANYN_INVALID, "partial_start");
    assert_refused(anyn_partial_finish(&untouched.partial, &out.result), ANYN_INVALID,
                   "partial_start");
}

static void chunks_that_do_not_belong(void **state)
{
    const uint64_t shape[] = {2, 2};
    const uint64_t huge[] = {1ULL << 32, 1ULL << 31};
    anyn_partial other;
    anyn_partial *partial = &out.partial;
    assert_ok(anyn_partial_start(&other, ANYN_F32, ANYN_MAX, &(anyn_options){.skip_nan = 1}));
    assert_ok(anyn_partial_start(partial, ANYN_F32, ANYN_MAX, NULL));
    untouched = out;
    assert_refused(anyn_partial_merge(partial, &other), ANYN_INVALID, "differ");
    assert_refused(anyn_partial_add(partial, x, 3, INT64_MAX - 2, NULL), ANYN_OVERFLOW, "2^63");
    assert_refused(anyn_partial_add_fortran(partial, x, 3, 2, shape, 2, NULL), ANYN_INVALID,
                   "past the shape");
    assert_refused(anyn_partial_add_fortran(partial, x, 3, 0, huge, 2, NULL), ANYN_OVERFLOW,
                   "2^63");
    assert_refused(anyn_partial_add_fortran(partial, x, 3, 0, NULL, 2, NULL), ANYN_INVALID, "NULL");
    assert_refused(anyn_partial_add_fortran(partial, x, 1, 0, shape, -1, NULL), ANYN_INVALID,
                   "axes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_pointers),
        cmocka_unit_test(memory_that_cannot_be_had_or_freed),
        cmocka_unit_test(bad_types),
        cmocka_unit_test(unsuitable_outputs),
        cmocka_unit_test(bad_figures_and_options),
        cmocka_unit_test(a_gpu_that_is_not_there),
        cmocka_unit_test(too_few_values),
        cmocka_unit_test(sums_too_large_for_their_output),
        cmocka_unit_test(a_partial_that_was_never_started),
        cmocka_unit_test(chunks_that_do_not_belong),
    };
    return cmocka_run_group_tests(tests, mark_outputs, NULL) != 0;
}
