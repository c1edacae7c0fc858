#include "jobs/find/rule.h"

#include "core/shared.h"
#include "core/status.h"
#include "jobs/shared/number.h"

#include <ctype.h>

static const char *const metric_names[] = {
    [ANYN_SSD] = "ssd", [ANYN_SAD] = "sad", [ANYN_EQUAL] = "equal", [ANYN_NCC] = "ncc", NULL};

const char *metric_name(anyn_metric metric)
{
    return metric_names[metric];
}

static anyn_status set_metric(void *field, const char *text)
{
    int index;
    TRY(parse_choice(text, metric_names, &index));
    *(anyn_metric *)field = index;
    return ANYN_OK;
}

static anyn_status set_top(void *field, const char *text)
{
    uint64_t *top = field;
    *top = UINT64_MAX;
    if (strcmp(text, "all") != 0)
        TRY(set_count(top, text));
    return *top != 0 ? ANYN_OK : FAIL(ANYN_INVALID, "'%s' asks for no matches", text);
}

const struct setting find_settings[] = {
    {"metric", "METRIC",
     "the score of a place: ssd (the default) or sad, the sum of squared\n"
     "or of absolute differences; equal, the count of equal pixels; or\n"
     "ncc, the correlation, which ignores brightness and contrast",
     set_metric, offsetof(struct find_rule, metric)},
    {"top", "K", "the best K matches that do not overlap, or all; 1 by default", set_top,
     offsetof(struct find_rule, top)},
    {"threshold", "S", "only matches that score S or better; for equal, also as in 95%", set_text,
     offsetof(struct find_rule, threshold)},
    {"no-alpha", NULL, "score the last of 2 or 4 channels like the others, not as alpha", set_flag,
     offsetof(struct find_rule, no_alpha)},
    {0},
};

static anyn_status parse_correlation(const char *text, double *correlation)
{
    const char *end = text;
    TRY(parse_real(&end, correlation));
    if (*end == '\0' && *correlation >= -1 && *correlation <= 1)
        return ANYN_OK;
    return FAIL(ANYN_INVALID, "'%s' is not a correlation from -1 to 1, such as 0.9", text);
}

/* In integers, so that 7% of 100 pixels is 7 and not a hair more. */
static anyn_status parse_percentage(const char *text, uint64_t pixels, uint64_t *fewest)
{
    enum { MOST_CHARACTERS = 16 };
    uint64_t part = 0;
    uint64_t whole = 100;
    bool has_point = false;
    const char *at = text;
    for (; at < text + MOST_CHARACTERS; at++) {
        if (*at == '.' && !has_point) {
            has_point = true;
        } else if (isdigit((unsigned char)*at)) {
            part = 10 * part + (*at - '0');
            whole *= has_point ? 10 : 1;
        } else {
            break;
        }
    }
    if (at == text + has_point || strcmp(at, "%") != 0 || part > whole)
        return FAIL(ANYN_INVALID, "'%s' is not a percentage such as 95%% or 99.5%%", text);
    *fewest = ((uint128)pixels * part + whole - 1) / whole;
    return ANYN_OK;
}

static anyn_status parse_threshold(const struct find_rule *rule, uint64_t pixels, anyn_value *score)
{
    const char *text = rule->threshold;
    if (rule->metric == ANYN_NCC)
        return parse_correlation(text, &score->f);
    if (rule->metric == ANYN_EQUAL && strchr(text, '%'))
        return parse_percentage(text, pixels, &score->u);
    if (parse_number(text, UINT64_MAX, &score->u) == ANYN_OK)
        return ANYN_OK;
    if (rule->metric == ANYN_EQUAL)
        return FAIL(ANYN_INVALID, "%s; give a count of pixels, or a percentage such as 95%%",
                    anyn_message());
    return FAIL(ANYN_INVALID,
                "%s; %s is a sum that is 0 for an exact copy, while --metric ncc takes 0.9 and "
                "--metric equal 90%%",
                anyn_message(), metric_name(rule->metric));
}

anyn_status find_rule_search(const struct find_rule *rule, uint64_t pixels, anyn_search *search)
{
    *search = (anyn_search){.metric = rule->metric, .has_threshold = rule->threshold != NULL};
    anyn_status status =
        rule->threshold ? parse_threshold(rule, pixels, &search->threshold) : ANYN_OK;
    return status == ANYN_OK ? ANYN_OK : FAIL(status, "--threshold: %s", anyn_message());
}
