/* Seeded views, and the routes by which the tests send them. */
#ifndef ANYN_TESTS_VIEWS_STRIDED_H
#define ANYN_TESTS_VIEWS_STRIDED_H

#include "places.h"

enum { MOST_AXES = 6 };

struct shape {
    int axes;
    uint64_t count, extents[MOST_AXES];
};

/* It has about `count` elements or fewer, and now and then none. */
struct shape random_shape(uint64_t count, uint64_t *random);

/* It points into itself and its shape, so neither must be moved. */
struct strided {
    anyn_view view;
    int64_t strides[MOST_AXES];
    char *storage[PLACES];
    size_t bytes, origin;
    char *plain; /* its elements in C order */
};

/* A seed's remainder by LAYOUT_KINDS. The other remainders give any layout. */
enum layout_kind {
    CROPPED,  /* C order with one gap, as in a crop or a channel of an image */
    SHUFFLED, /* dense, with all axes but the last in any order, as attention's heads are */
    LAYOUT_KINDS = 6
};

static inline uint64_t seed_for(enum layout_kind kind, int trial)
{
    return (uint64_t)trial * LAYOUT_KINDS + kind;
}

/* Lays `elements` out with permuted, reversed, sliced, repeated, overlapping and unaligned axes.
 * Where several share a place the last stays. One seed gives one layout, whatever the type. */
void make_strided(struct strided *strided, anyn_dtype dtype, const struct shape *shape,
                  const void *elements, uint64_t seed);

/* Any layout of any bits. */
void make_random(struct strided *strided, anyn_dtype dtype, const struct shape *shape,
                 uint64_t *random);

/* Moves the view `shift` bytes on, and puts other bytes between its elements: so that two views in
 * one layout differ there. */
void set_apart(struct strided *strided, const struct shape *shape, size_t shift);

void release_strided(struct strided *strided);

/* The view of a copy in that memory. */
anyn_view view_in(struct strided *strided, enum place place);

enum { ROUTES = 3 }; /* for each trial */

struct route {
    anyn_options options;
    enum place places[2];
};

/* Also picks an instruction set and a length of blocks. */
struct route random_route(bool with_gpu, uint64_t count, uint64_t *random);

int32_t device_of(struct route route);

/* The size of a trial: mostly small, and now and then enough for threads and whole blocks. */
uint64_t random_count(int trial, bool with_gpu, uint64_t *random);

/* The tests, each for a state that says whether to use a GPU. */
void reductions_match_a_plain_copy(void **state);
void crops_match_a_plain_copy(void **state);
void comparisons_match_plain_copies(void **state);
void crops_compare_as_plain_copies(void **state);
void shuffled_rows_compare_as_plain_copies(void **state);
void every_element_keeps_its_place(void **state);
void repeats_cost_nothing(void **state);
void the_first_of_many_ties_wins(void **state);
void a_single_tie_is_noticed(void **state);
void a_small_view_is_one_block(void **state);
void division_is_exact(void **state);
void arrangements_find_every_element(void **state);
void histograms_match_a_plain_count(void **state);
void histograms_have_known_counts(void **state);
void bad_views_are_refused(void **state);
void bad_edges_are_refused(void **state);
void views_past_an_allocation_are_refused(void **state);

#endif
