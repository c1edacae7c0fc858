#include "compare/moduli.h"

SHARED struct complex_number number_at(anyn_dtype dtype, const char *array, uint64_t i)
{
    return (struct complex_number){real_of_element(dtype, element_at(dtype, array, 2 * i)),
                                   real_of_element(dtype, element_at(dtype, array, 2 * i + 1))};
}

SHARED void add_pairs_as(anyn_dtype a_dtype, anyn_dtype b_dtype, struct misses *misses,
                         const struct rule *rule, struct complex_pairs pairs)
{
    struct misses found = *misses;
    for (uint64_t i = 0; i < pairs.count; i++)
        add_complex_pair(&found, rule, number_at(a_dtype, pairs.a, i),
                         number_at(b_dtype, pairs.b, i), pairs.first + i);
    *misses = found;
}

void moduli_on_cpu(struct misses *misses, const struct rule *rule, struct complex_pairs pairs)
{
    if (rule->a_dtype == ANYN_F32 && rule->b_dtype == ANYN_F32)
        add_pairs_as(ANYN_F32, ANYN_F32, misses, rule, pairs);
    else if (rule->a_dtype == ANYN_F64 && rule->b_dtype == ANYN_F64)
        add_pairs_as(ANYN_F64, ANYN_F64, misses, rule, pairs);
    else
        add_pairs_as(rule->a_dtype, rule->b_dtype, misses, rule, pairs);
}
