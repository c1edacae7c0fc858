/* Bad arguments get a status and a reason, and leave the outputs as they were. */
#include "strided.h"

#include <math.h>

static const float data[6];

static void expect_refused(anyn_view x, anyn_status want, const char *cause)
{
    anyn_result result = {.count = 7};
    anyn_report report = {.count = 7};
    uint64_t count = 7;
    assert_refusal(anyn_reduce_view(&x, ANYN_MAX, &result, NULL), want, cause);
    assert_refusal(anyn_compare_views(&x, &x, NULL, &report, NULL), want, cause);
    assert_refusal(anyn_histogram(&x, (double[]){0, 1}, 1, &count, NULL), want, cause);
    assert_true(result.count == 7 && report.count == 7 && count == 7);
}

void bad_views_are_refused(void **state)
{
    const uint64_t shape[] = {2, 3};
    expect_refused((anyn_view){NULL, ANYN_F32, 2, shape, NULL}, ANYN_INVALID, "NULL");
    expect_refused((anyn_view){data, 0, 2, shape, NULL}, ANYN_INVALID, "no element type");
    expect_refused((anyn_view){data, ANYN_F32, -1, shape, NULL}, ANYN_INVALID, "axes");
    expect_refused((anyn_view){data, ANYN_F32, 65, shape, NULL}, ANYN_INVALID, "axes");
    expect_refused((anyn_view){data, ANYN_F32, 2, NULL, NULL}, ANYN_INVALID, "`shape` is NULL");
    expect_refused((anyn_view){data, ANYN_F32, 2, (uint64_t[]){1ULL << 32, 1ULL << 31}, NULL},
                   ANYN_OVERFLOW, "2^63");
    expect_refused((anyn_view){data, ANYN_F32, 1, (uint64_t[]){1ULL << 62}, NULL}, ANYN_INVALID,
                   "outside memory");
    expect_refused((anyn_view){data, ANYN_F32, 2, shape, (int64_t[]){-(1LL << 62), 4}},
                   ANYN_INVALID, "outside memory");

    anyn_view x = {data, ANYN_F32, 2, shape, (int64_t[]){4, 8}};
    anyn_view turned = {data, ANYN_F32, 2, (uint64_t[]){3, 2}, NULL};
    anyn_view flat = {data, ANYN_F32, 1, (uint64_t[]){6}, NULL};
    anyn_result result;
    anyn_report report;
    assert_refusal(anyn_reduce_view(NULL, ANYN_MAX, &result, NULL), ANYN_INVALID, "`x` is NULL");
    assert_refusal(anyn_reduce_view(&x, 0, &result, NULL), ANYN_INVALID, "figures");
    assert_refusal(anyn_reduce_view(&x, ANYN_MAX, NULL, NULL), ANYN_INVALID, "`result` is NULL");
    assert_refusal(anyn_compare_views(&x, &x, NULL, NULL, NULL), ANYN_INVALID, "`report` is NULL");
    assert_refusal(anyn_compare_views(&x, &turned, NULL, &report, NULL), ANYN_INVALID, "axis 0");
    assert_refusal(anyn_compare_views(&x, &flat, NULL, &report, NULL), ANYN_INVALID, "2 axes");

    anyn_view empty = {NULL, ANYN_F32, 3, (uint64_t[]){UINT64_MAX, UINT64_MAX, 0}, NULL};
    assert_refusal(anyn_reduce_view(&empty, ANYN_MAX, &result, NULL), ANYN_EMPTY, "no elements");
}

void bad_edges_are_refused(void **state)
{
    anyn_view x = {data, ANYN_F32, 1, (uint64_t[]){6}, NULL};
    const double edges[] = {0, 2, 1, NAN};
    uint64_t counts[2];
    assert_refusal(anyn_histogram(&x, edges, 0, counts, NULL), ANYN_INVALID, "bins");
    assert_refusal(anyn_histogram(&x, edges, 1ULL << 31, counts, NULL), ANYN_INVALID, "bins");
    assert_refusal(anyn_histogram(&x, edges, 2, counts, NULL), ANYN_INVALID, "1 follows 2");
    assert_refusal(anyn_histogram(&x, edges + 2, 1, counts, NULL), ANYN_INVALID, "edge 1 is NaN");
    assert_refusal(anyn_histogram(&x, NULL, 1, counts, NULL), ANYN_INVALID, "`edges` is NULL");
    assert_refusal(anyn_histogram(&x, edges, 1, NULL, NULL), ANYN_INVALID, "`counts` is NULL");
}

void views_past_an_allocation_are_refused(void **state)
{
    enum { BYTES = 4 << 20 };
    char *array = allocate_in(IN_DEVICE, BYTES);
    expect_refused((anyn_view){array, ANYN_U8, 1, (uint64_t[]){2}, (int64_t[]){BYTES}},
                   ANYN_INVALID, "allocation ends");
    assert_ok(anyn_free(array));
}
