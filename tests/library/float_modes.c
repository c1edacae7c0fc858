/* The caller's floating-point mode changes no answer, and no call changes the mode or its flags. */
#include "layout.h"
#include "reference.h"
#include "samples.h"
#include "testing.h"

#include <fenv.h>
#include <stdlib.h>

/* The SSE control and status register, or the control register, and its bits that flush to zero. */
#if defined(__x86_64__)
#include <xmmintrin.h>
#define READ_CONTROL _mm_getcsr
#define WRITE_CONTROL _mm_setcsr
enum { FLUSH_TO_ZERO = 0x8040 };
#else
#define READ_CONTROL __builtin_aarch64_get_fpcr
#define WRITE_CONTROL __builtin_aarch64_set_fpcr
enum { FLUSH_TO_ZERO = 1 << 24 };
#endif

/* Enough for two threads. They inherit the mode of the call that starts them. */
enum { BYTES = 512 << 10 };

struct mode {
    int rounding;
    bool flush, traps;
    int raised;
};

static const struct mode modes[] = {
    {FE_UPWARD, .flush = true, .traps = true},
    {FE_DOWNWARD, .raised = FE_DIVBYZERO},
    {FE_TOWARDZERO, .raised = FE_INEXACT},
    {FE_TONEAREST, .flush = true},
    {FE_TONEAREST, .traps = true},
    {FE_TONEAREST, .raised = 0},
};

static void enter(struct mode mode)
{
    fesetenv(FE_DFL_ENV);
    feraiseexcept(mode.raised);
    fesetround(mode.rounding);
    if (mode.flush)
        WRITE_CONTROL(READ_CONTROL() | FLUSH_TO_ZERO);
    if (mode.traps)
        feenableexcept(FE_ALL_EXCEPT);
}

static void check_in_every_mode(const void *data, uint64_t count, anyn_dtype dtype)
{
    anyn_options options = {.skip_nan = 1};
    anyn_result want = reference_reduce(data, count, dtype, ANYN_STATS, &options);
    want.device = ANYN_CPU;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        anyn_result got;
        enter(modes[i]);
        unsigned before = READ_CONTROL();
        anyn_status status = anyn_reduce(data, count, dtype, ANYN_STATS, &got, &options);
        unsigned after = READ_CONTROL();
        int raised = fetestexcept(FE_ALL_EXCEPT);
        fesetenv(FE_DFL_ENV);
        assert_status(status, expected_status(&want));
        assert_result(&got, &want);
        assert_int_equal(after, before);
        assert_int_equal(raised, modes[i].raised);
    }
}

static void every_kind_of_float(void **state)
{
    void *data = allocate(BYTES);
    for (anyn_dtype dtype = ANYN_F16; dtype <= LAST_DTYPE; dtype++) {
        for (enum kind kind = 0; kind < KINDS; kind++) {
            const struct layout *layout = layout_of(dtype);
            int binades = top_binade(layout) < 150 ? top_binade(layout) : 150;
            struct sample sample = {dtype, kind, BYTES / layout->bytes, binades, kind};
            fill_sample(data, &sample);
            check_in_every_mode(data, sample.length, dtype);
            check_in_every_mode(data, 100, dtype);
        }
    }
    free(data);
}

static void a_subnormal_max_is_not_flushed(void **state)
{
    const float x[] = {0, 0x1p-149F};
    float max = 0;
    enter(modes[0]);
    anyn_status status = anyn_max(x, 2, &max);
    fesetenv(FE_DFL_ENV);
    assert_ok(status);
    assert_true(max == x[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_float),
                                       cmocka_unit_test(a_subnormal_max_is_not_flushed)};
    setenv("ANYN_THREADS", "4", true);
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
