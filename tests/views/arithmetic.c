/* The sums that kernels do to find an element of a view, done on the host. */
#include "random.h"
#include "strided.h"
#include "views/arrangement.h"
#include "views/box.h"

#include <stdlib.h>

void division_is_exact(void **state)
{
    uint64_t random = 6;
    for (int trial = 0; trial < 100000; trial++) {
        uint64_t value = 1 + random_below(&random, DIVISION_LIMIT >> trial % 32);
        uint64_t multiple = (DIVISION_LIMIT - 1) / value * value;
        uint32_t numbers[] = {DIVISION_LIMIT - 1, multiple, multiple - (multiple != 0),
                              random_below(&random, DIVISION_LIMIT)};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            assert_int_equal(divide_by(divisor_of(value), numbers[i]), numbers[i] / value);
    }
}

static bool check_lattice(struct view view, const char *plain)
{
    struct lattice lattice;
    view_merge_axes(&view, 1);
    if (!lattice_of(&lattice, &view))
        return false;
    ptrdiff_t size = lattice_word_bytes(size_of(view.dtype));
    assert_int_equal(lattice.words * size, view.count * size_of(view.dtype));
    for (uint32_t word = 0; word < lattice.words; word++) {
        const char *address = view.data + lattice_offset(lattice, word) * size;
        ptrdiff_t bytes = lattice.by_vectors && word * size % 16 == 0 ? 16 : size;
        assert_int_equal((uintptr_t)address % bytes, 0);
        assert_memory_equal(address, plain + word * size, bytes);
    }
    return true;
}

static void check_ranking(const struct view *view, uint64_t *random)
{
    struct box box;
    struct ranking ranking;
    box_of(&box, view, 1);
    box_to_storage_order(&box);
    ranking_of(&ranking, &box);
    uint32_t first = random_below(random, view->count);
    uint64_t lowest = UINT64_MAX;
    for (uint32_t last = first; last < view->count; last++) {
        assert_int_equal(lowest_rank(&ranking, last, last), box_index(&box, last));
        lowest = min_u64(lowest, box_index(&box, last));
        assert_true(lowest_rank(&ranking, first, last) <= lowest);
    }
}

void lattices_and_rankings_find_every_element(void **state)
{
    uint64_t random = 7;
    uint64_t elements[4000];
    int lattices = 0;
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        elements[i] = random_bits(&random);
    for (int trial = 0; trial < 1000; trial++) {
        struct shape shape = random_shape(300, &random);
        struct strided x;
        struct view view;
        if (shape.count == 0 || shape.count > COUNT_OF(elements))
            continue;
        make_strided(&x, ANYN_U8 + trial % 4, &shape, elements, random_bits(&random));
        anyn_view given = view_in(&x, IN_HOST);
        assert_ok(view_of(&view, &given, "x"));
        lattices += check_lattice(view, x.plain);
        check_ranking(&view, &random);
        release_strided(&x);
    }
    assert_true(lattices > 200);
}
