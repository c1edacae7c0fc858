/* Element-wise operations: chosen values on every device there is, and what they refuse. */
#include "testing.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static void axpy_rounds_once(void **state)
{
    anyn_options options = test_options();
    float x = 1 + 0x1p-12F;
    float y = -(1 + 0x1p-11F);
    assert_ok(anyn_axpy(&y, x, &x, &y, 1, ANYN_F32, &options));
    assert_true(y == 0x1p-24F);
}

/* 2^17 is too large for an f16. */
static void the_scalar_of_f16_is_an_f32(void **state)
{
    anyn_options options = test_options();
    uint16_t x = 0x1400; /* 2^-10 */
    uint16_t y = 0;
    assert_ok(anyn_axpy(&y, 0x1p17, &x, &y, 1, ANYN_F16, &options));
    assert_int_equal(y, 0x5800); /* 128 */
}

/* The middle value is a tie, and an f32 would round its neighbours onto it. */
static void iota_rounds_once(void **state)
{
    anyn_options options = test_options();
    uint16_t out[3];
    assert_ok(anyn_iota(out, (1LL << 40) + (1LL << 32) - 1, 3, ANYN_BF16, &options));
    assert_memory_equal(out, ((uint16_t[]){0x5380, 0x5380, 0x5381}), sizeof out);
}

static void the_rounding_mode_is_ignored(void **state)
{
    anyn_options options = test_options();
    static const float x[2] = {1, 1};
    static const float y[2] = {0, 0x1p-30F};
    float out[2];
    fesetround(FE_DOWNWARD);
    anyn_status status = anyn_axpy(out, 0x1.999999999999ap-4, x, y, 2, ANYN_F32, &options);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(mode, FE_DOWNWARD);
    assert_true(out[0] == 0.1F && out[1] == 0.1F);
}

static void bad_calls_write_nothing(void **state)
{
    const float before[] = {1, 2, 3, 4, 5, 6, 7, 8};
    float v[8];
    memcpy(v, before, sizeof v);
    assert_refusal(anyn_add(v + 1, v, v + 1, 4, ANYN_F32, NULL), ANYN_INVALID, "overlaps `x`");
    assert_refusal(anyn_add(v, v, v + 3, 4, ANYN_F32, NULL), ANYN_INVALID, "overlaps `y`");
    assert_refusal(anyn_add(v, NULL, v, 4, ANYN_F32, NULL), ANYN_INVALID, "`x` is NULL");
    assert_refusal(anyn_iota(NULL, 0, 4, ANYN_F32, NULL), ANYN_INVALID, "`out` is NULL");
    assert_refusal(anyn_fill(v, NULL, 4, ANYN_F32, NULL), ANYN_INVALID, "`element` is NULL");
    assert_refusal(anyn_axpy(v, 2, v, v, 4, ANYN_I32, NULL), ANYN_INVALID, "not i32");
    assert_refusal(anyn_fill(v, v, 4, 0, NULL), ANYN_INVALID, "no element type");
    assert_refusal(anyn_add_async(v, v, v, 4, ANYN_F32, NULL), ANYN_INVALID,
                   "device, managed or pinned");
    assert_refusal(anyn_iota(v, 250, 7, ANYN_U8, NULL), ANYN_OVERFLOW, "u8");
    assert_refusal(anyn_iota(v, -1, 1, ANYN_U32, NULL), ANYN_OVERFLOW, "u32");
    assert_refusal(anyn_iota(v, 0, 3, ANYN_BOOL, NULL), ANYN_OVERFLOW, "bool");
    assert_refusal(anyn_iota(v, 65519, 2, ANYN_F16, NULL), ANYN_OVERFLOW, "f16");
    assert_refusal(anyn_iota(v, -500, 1, ANYN_F8_E4M3, NULL), ANYN_OVERFLOW, "f8_e4m3");
    assert_refusal(anyn_iota(v, INT64_MAX, 2, ANYN_F64, NULL), ANYN_OVERFLOW, "int64_t");
    assert_memory_equal(v, before, sizeof v);

    assert_ok(anyn_add(NULL, NULL, NULL, 0, ANYN_F32, NULL));
    assert_ok(anyn_add(v, v, v + 4, 4, ANYN_F32, NULL));
    assert_memory_equal(v, ((float[]){6, 8, 10, 12, 5, 6, 7, 8}), sizeof v);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(axpy_rounds_once),          ON_EACH_DEVICE(the_scalar_of_f16_is_an_f32),
        ON_EACH_DEVICE(iota_rounds_once),          ON_EACH_DEVICE(the_rounding_mode_is_ignored),
        cmocka_unit_test(bad_calls_write_nothing),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
