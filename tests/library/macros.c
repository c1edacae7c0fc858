/* anyn_max and its kin find their types. This file is built both as strict C99 and as C++, with
 * nothing but the public header, as a user's program would be. */
#include <anyn.h>

#include <stdbool.h>
#include <stdio.h>

static int failures;

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "false: %s (%s)\n", condition, anyn_message());
        failures++;
    }
}

static void types(void)
{
    CHECK(ANYN_DTYPE_OF((bool *)0) == ANYN_BOOL);
    CHECK(ANYN_DTYPE_OF((uint8_t *)0) == ANYN_U8);
    CHECK(ANYN_DTYPE_OF((uint16_t *)0) == ANYN_U16);
    CHECK(ANYN_DTYPE_OF((uint32_t *)0) == ANYN_U32);
    CHECK(ANYN_DTYPE_OF((uint64_t *)0) == ANYN_U64);
    CHECK(ANYN_DTYPE_OF((unsigned long long *)0) == ANYN_U64);
    CHECK(ANYN_DTYPE_OF((int8_t *)0) == ANYN_I8);
    CHECK(ANYN_DTYPE_OF((int16_t *)0) == ANYN_I16);
    CHECK(ANYN_DTYPE_OF((int32_t *)0) == ANYN_I32);
    CHECK(ANYN_DTYPE_OF((int64_t *)0) == ANYN_I64);
    CHECK(ANYN_DTYPE_OF((long long *)0) == ANYN_I64);
    CHECK(ANYN_DTYPE_OF((const float *)0) == ANYN_F32);
    CHECK(ANYN_DTYPE_OF((double *)0) == ANYN_F64);
}

static void floats(void)
{
    const float x[] = {2, -1, 7, 4};
    float low = 0;
    float high = 0;
    double real = 0;
    int index = 0;
    size_t wide_index = 0;
    anyn_result result;
    CHECK(anyn_min(x, 4, &low) == ANYN_OK && low == -1);
    CHECK(anyn_max(x, 4, &high) == ANYN_OK && high == 7);
    CHECK(anyn_minmax(x + 2, 2, &low, &high) == ANYN_OK && low == 4 && high == 7);
    CHECK(anyn_argmin(x, 4, &index) == ANYN_OK && index == 1);
    CHECK(anyn_argmax(x, 4, &wide_index) == ANYN_OK && wide_index == 2);
    CHECK(anyn_sum(x, 4, &high) == ANYN_OK && high == 12);
    CHECK(anyn_sum(x, 4, &real) == ANYN_OK && real == 12);
    CHECK(anyn_mean(x, 4, &real) == ANYN_OK && real == 3);
    CHECK(anyn_variance(x, 4, &real) == ANYN_OK && real == 8.5);
    CHECK(anyn_stats(x, 4, &result) == ANYN_OK && result.argmax == 2 && result.mean == 3);
}

static void integers(void)
{
    const int8_t x[] = {-128, -128, 5};
    int8_t low[2] = {0, 1};
    long sum = 0;
    double real = 0;
    CHECK(anyn_min(x, 3, low) == ANYN_OK && low[0] == -128 && low[1] == 1);
    CHECK(anyn_sum(x, 3, &sum) == ANYN_OK && sum == -251);
    CHECK(anyn_sum(x, 3, &real) == ANYN_OK && real == -251);
}

static void arguments_are_evaluated_once(void)
{
    const double x[] = {1, 2};
    const double *next = x;
    double best = 0;
    CHECK(anyn_max(next++, 1, &best) == ANYN_OK && best == 1 && next == x + 1);
}

int main(void)
{
    types();
    floats();
    integers();
    arguments_are_evaluated_once();
    return failures != 0;
}
