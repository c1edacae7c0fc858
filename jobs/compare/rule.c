#include "jobs/compare/rule.h"

#include "jobs/shared/number.h"

#include <math.h>

static anyn_status set_tolerance(void *field, const char *text)
{
    struct tolerance *tolerance = field;
    tolerance->given = true;
    /* No commas: "0,001" would be read as 1. */
    if (strpbrk(text, "^!") && !strchr(text, ',')) {
        uint64_t whole;
        TRY(parse_number(text, UINT64_MAX, &whole));
        tolerance->value = (double)whole;
        return ANYN_OK;
    }
    const char *end = text;
    double value;
    TRY(parse_real(&end, &value));
    if (*end != '\0' || !isfinite(value) || signbit(value))
        return FAIL(ANYN_INVALID, "'%s' is not a tolerance such as 0, 0.001 or 1e-5", text);
    tolerance->value = value;
    return ANYN_OK;
}

static anyn_status set_ulps(void *field, const char *text)
{
    return parse_number(text, UINT64_MAX, field);
}

static anyn_status set_automatic(void *field, const char *text)
{
    if (strcmp(text, "auto") != 0)
        return FAIL(ANYN_INVALID, "'%s' is not auto; give a number to --rtol or --atol", text);
    return set_flag(field, text);
}

const struct setting compare_settings[] = {
    {"rtol", "R", "a pair matches if |a-b| <= T + R*|b|; 0 by default", set_tolerance,
     offsetof(struct compare_rule, rtol)},
    {"atol", "T", "the T in that; 0 by default", set_tolerance,
     offsetof(struct compare_rule, atol)},
    {"tol", "auto", "the R and T that suit the coarser of the two types", set_automatic,
     offsetof(struct compare_rule, automatic)},
    {"ulps", "U", "a pair also matches within U steps of the coarser type", set_ulps,
     offsetof(struct compare_rule, ulps)},
    {"bitwise", NULL, "-0 differs from +0, and a NaN from one with other bits", set_flag,
     offsetof(struct compare_rule, bitwise)},
    {"nan-differs", NULL, "a NaN matches nothing, not even a NaN", set_flag,
     offsetof(struct compare_rule, nan_differs)},
    {0},
};

anyn_status compare_rule_check(const struct compare_rule *rule)
{
    bool has_tolerance = rule->rtol.given || rule->atol.given;
    if (rule->automatic && has_tolerance)
        return FAIL(ANYN_INVALID, "--tol auto chooses --rtol and --atol: give it or them");
    if (rule->bitwise && (rule->automatic || has_tolerance || rule->ulps))
        return FAIL(
            ANYN_INVALID,
            "--bitwise allows no difference, so it takes no --rtol, --atol, --tol or --ulps");
    return ANYN_OK;
}

anyn_comparison comparison_of(const struct compare_rule *rule, const struct array *a,
                              const struct array *b)
{
    if (a->not_numbers)
        return (anyn_comparison){.a_dtype = ANYN_U8, .b_dtype = ANYN_U8};
    return (anyn_comparison){
        .a_dtype = a->dtype,
        .b_dtype = b->dtype,
        .rtol = rule->rtol.value,
        .atol = rule->atol.value,
        .ulps = rule->ulps,
        .flags = (rule->automatic ? ANYN_AUTO_TOLERANCE : 0) | (rule->bitwise ? ANYN_BITWISE : 0) |
                 (rule->nan_differs ? ANYN_NAN_DIFFERS : 0),
        .axes = a->shape.axes,
        .shape = a->shape.extents,
    };
}
