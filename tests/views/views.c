/* Strided views and histograms, on every back end. */
#include "strided.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    setenv("ANYN_THREADS", "3", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_views_are_refused),
        cmocka_unit_test(bad_edges_are_refused),
        ON_EACH_DEVICE(repeats_cost_nothing),
        cmocka_unit_test(division_is_exact),
        cmocka_unit_test(arrangements_find_every_element),
        ON_EACH_DEVICE(a_small_view_is_one_block),
        ON_EACH_DEVICE(the_first_of_many_ties_wins),
        ON_GPU(a_single_tie_is_noticed),
        ON_EACH_DEVICE(every_element_keeps_its_place),
        ON_EACH_DEVICE(reductions_match_a_plain_copy),
        ON_GPU(crops_match_a_plain_copy),
        ON_EACH_DEVICE(comparisons_match_plain_copies),
        ON_GPU(crops_compare_as_plain_copies),
        ON_GPU(shuffled_rows_compare_as_plain_copies),
        ON_EACH_DEVICE(histograms_have_known_counts),
        ON_EACH_DEVICE(histograms_match_a_plain_count),
        ON_GPU(views_past_an_allocation_are_refused),
    };
    return run_chosen(tests, COUNT_OF(tests), argc, argv);
}
