/* Find by brute force, straight from its definition. It shares no code with the library. */
#ifndef ANYN_TESTS_FIND_EXPECTED_H
#define ANYN_TESTS_FIND_EXPECTED_H

#include "cases.h"

uint64_t scored_pixels(const struct trial *trial);

anyn_value expected_score(const struct trial *trial, anyn_metric metric, uint64_t x, uint64_t y);

/* Every match with no threshold, the best first, but without its equal pixels. Free the list. */
anyn_match *expected_matches(const struct trial *trial, const anyn_value *map, uint64_t *count);

bool is_better(anyn_metric metric, anyn_value a, anyn_value b);

#endif
