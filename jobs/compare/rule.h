/* When two elements match, as the user says it. */
#ifndef ANYN_JOBS_COMPARE_RULE_H
#define ANYN_JOBS_COMPARE_RULE_H

#include "formats/array.h"
#include "jobs/shared/settings.h"

struct tolerance {
    double value;
    bool given;
};

/* All zeros is an exact comparison. */
struct compare_rule {
    struct tolerance rtol, atol;
    uint64_t ulps;
    bool automatic, bitwise, nan_differs;
};

/* The fields of struct compare_rule. */
extern const struct setting compare_settings[];

/* Fails, naming the options, if they contradict each other. */
anyn_status compare_rule_check(const struct compare_rule *rule);

/* The rule for two arrays, as the library takes it. What is not numbers must have equal bytes. */
anyn_comparison comparison_of(const struct compare_rule *rule, const struct array *a,
                              const struct array *b);

#endif
