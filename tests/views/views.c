/* Strided views and histograms, on every back end. */
#include "strided.h"

#include <stdlib.h>

/* An argument, such as 'gpu: t*', picks some of the tests. */
int main(int argc, char **argv)
{
    static bool gpu;
    setenv("ANYN_THREADS", "3", 0);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_views_are_refused),
        cmocka_unit_test(bad_edges_are_refused),
        cmocka_unit_test(repeats_cost_nothing),
        cmocka_unit_test(division_is_exact),
        cmocka_unit_test(lattices_and_rankings_find_every_element),
        cmocka_unit_test(the_first_of_many_ties_wins),
        cmocka_unit_test(every_element_keeps_its_place),
        cmocka_unit_test(reductions_match_a_plain_copy),
        cmocka_unit_test(comparisons_match_plain_copies),
        cmocka_unit_test(histograms_have_known_counts),
        cmocka_unit_test(histograms_match_a_plain_count),
        cmocka_unit_test(views_past_an_allocation_are_refused),
        {"gpu: repeats", repeats_cost_nothing, NULL, NULL, &gpu},
        {"gpu: places", every_element_keeps_its_place, NULL, NULL, &gpu},
        {"gpu: ties", the_first_of_many_ties_wins, NULL, NULL, &gpu},
        {"gpu: reductions", reductions_match_a_plain_copy, NULL, NULL, &gpu},
        {"gpu: comparisons", comparisons_match_plain_copies, NULL, NULL, &gpu},
        {"gpu: known histograms", histograms_have_known_counts, NULL, NULL, &gpu},
        {"gpu: histograms", histograms_match_a_plain_count, NULL, NULL, &gpu},
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
