#include "compare/terms.h"

#include "core/placement.h"
#include "core/status.h"

enum { KNOWN_FLAGS = ANYN_AUTO_TOLERANCE | ANYN_BITWISE | ANYN_NAN_DIFFERS | ANYN_COUNT_ONLY };

static int significand_bits(anyn_dtype dtype)
{
    if (is_float(dtype))
        return fraction_bits(dtype) + 1;
    return dtype == ANYN_BOOL ? 1 : 8 * size_of(dtype) - is_signed_integer(dtype);
}

/* The one tie between kinds, u8 with bf16, goes to the float. */
static anyn_dtype coarser_of(anyn_dtype a, anyn_dtype b)
{
    int lead = significand_bits(a) - significand_bits(b);
    return lead < 0 || (lead == 0 && is_float(a)) ? a : b;
}

static struct grid grid_of(anyn_dtype dtype)
{
    if (!is_float(dtype))
        return (struct grid){PLAIN_INTEGER_LIMIT, 2};
    uint64_t lowest_normal = (uint64_t)1 << fraction_bits(dtype);
    return (struct grid){widen(dtype, lowest_normal).f,
                         fraction_bits(ANYN_F64) - fraction_bits(dtype)};
}

/* These are torch.testing.assert_close's. */
static void set_auto_tolerance(struct rule *rule, anyn_dtype coarser)
{
    static const struct {
        double rtol, atol;
    } tolerances[DTYPE_END] = {[ANYN_F16] = {1e-3, 1e-5},
                               [ANYN_BF16] = {1.6e-2, 1e-5},
                               [ANYN_F32] = {1.3e-6, 1e-5},
                               [ANYN_F64] = {1e-7, 1e-7}};
    rule->rtol = tolerances[coarser].rtol;
    rule->atol = tolerances[coarser].atol;
}

/* By its bits, which no floating-point mode can misread. -0 becomes +0. */
static anyn_status take_tolerance(double *taken, double given, const char *name)
{
    uint64_t bits = f64_bits(given) == sign_bit(ANYN_F64) ? 0 : f64_bits(given);
    if (bits >= lowest_nonfinite(ANYN_F64))
        return FAIL(ANYN_INVALID, "%s must be finite and not negative, but is %g", name, given);
    *taken = f64_from_bits(bits);
    return ANYN_OK;
}

static bool has_tolerance(const struct rule *rule)
{
    return (f64_bits(rule->rtol) | f64_bits(rule->atol)) != 0;
}

static anyn_status rule_of(struct rule *rule, const anyn_comparison *asked)
{
    TRY(check_elements(0, asked->a_dtype));
    TRY(check_elements(0, asked->b_dtype));
    anyn_dtype coarser = coarser_of(asked->a_dtype, asked->b_dtype);
    bool is_auto = asked->flags & ANYN_AUTO_TOLERANCE;
    *rule = (struct rule){.a_dtype = asked->a_dtype,
                          .b_dtype = asked->b_dtype,
                          .flags = asked->flags & ~ANYN_AUTO_TOLERANCE,
                          .ulps = asked->ulps,
                          .grid = grid_of(coarser)};
    TRY(take_tolerance(&rule->rtol, asked->rtol, "rtol"));
    TRY(take_tolerance(&rule->atol, asked->atol, "atol"));
    if (is_auto && has_tolerance(rule))
        return FAIL(ANYN_INVALID, "the automatic tolerance cannot be given with rtol or atol");
    if ((is_auto || has_tolerance(rule) || rule->ulps != 0) &&
        (rule->flags & (ANYN_BITWISE | ANYN_COUNT_ONLY)))
        return FAIL(ANYN_INVALID, "%s takes no tolerance",
                    rule->flags & ANYN_BITWISE ? "a bitwise comparison" : "a bare count");
    if (is_auto)
        set_auto_tolerance(rule, coarser);
    rule->is_tolerant = has_tolerance(rule) || rule->ulps != 0;
    if (rule->a_dtype != rule->b_dtype)
        rule->flags &= ~ANYN_BITWISE;
    return ANYN_OK;
}

anyn_status layout_of(struct layout *layout, const uint64_t *shape, int axes)
{
    *layout = (struct layout){1, 1, {INT64_MAX, 1}};
    if (axes < 0 || axes > ANYN_MAX_AXES)
        return FAIL(ANYN_INVALID, "a shape has 0 to %d axes, not %d", ANYN_MAX_AXES, axes);
    if (axes == 0)
        return ANYN_OK;
    TRY(check_on_host(shape, "shape"));
    uint64_t long_axes = 0;
    uint64_t shortest = 1;
    for (int axis = 0; axis < axes; axis++) {
        long_axes |= (uint64_t)(shape[axis] > 1) << axis;
        shortest = min_u64(shortest, shape[axis]);
    }
    if (shortest == 0 || long_axes == 0) {
        layout->periods[0] = shortest;
        return ANYN_OK;
    }
    int kept = __builtin_popcountll(long_axes);
    if (kept > LONG_AXES)
        return FAIL(ANYN_INVALID, "at most %d axes of a shape may be longer than 1", LONG_AXES);
    *layout = (struct layout){long_axes, kept, {0}};
    int64_t period = 1;
    layout->periods[kept] = 1;
    for (int axis = axes - 1; axis >= 0; axis--) {
        if (__builtin_mul_overflow(period, shape[axis], &period))
            return FAIL(ANYN_OVERFLOW, "the shape has 2^63 elements or more");
        if (shape[axis] > 1)
            layout->periods[--kept] = period;
    }
    return ANYN_OK;
}

anyn_status terms_of(struct terms *terms, const anyn_comparison *comparison)
{
    static const anyn_comparison blank;
    REQUIRE(comparison);
    if ((comparison->flags & ~KNOWN_FLAGS) ||
        memcmp(comparison->reserved, blank.reserved, sizeof blank.reserved) != 0)
        return FAIL(ANYN_INVALID, "the comparison holds a setting that anyn " ANYN_VERSION
                                  " does not know: start from `anyn_comparison comparison = {0}`");
    TRY(rule_of(&terms->rule, comparison));
    return layout_of(&terms->layout, comparison->shape, comparison->axes);
}
