/* The sums that kernels do to find an element of a view, done on the host. */
#include "random.h"
#include "strided.h"
#include "views/traverse.h"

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
        int axes = lattice.by_vectors ? LATTICE_AXES : WORD_LATTICE_AXES;
        const char *address = view.data + lattice_offset(lattice, axes, word) * size;
        ptrdiff_t bytes = lattice.by_vectors && word * size % 16 == 0 ? 16 : size;
        assert_int_equal((uintptr_t)address % bytes, 0);
        assert_memory_equal(address, plain + word * size, bytes);
    }
    return true;
}

static bool check_stencil(struct view view, const char *plain)
{
    struct stencil stencil;
    unsigned size = size_of(view.dtype);
    view_merge_axes(&view, 1);
    if (!stencil_of(&stencil, &view))
        return false;
    uint32_t span = stencil_span(stencil, size, view.count) * size;
    uint32_t kept = 0;
    assert_int_equal(span, view_span(&view).bytes);
    for (uint32_t byte = 0; byte < span; byte++) {
        uint32_t lane = byte < 15 ? byte : byte % 13 + 3;
        if ((stencil_pattern(stencil, stencil_phase(stencil, byte - lane)) >> 4 * lane & 0xf) == 0)
            continue;
        assert_int_equal(stencil_count(stencil, size, byte / size), kept / size);
        assert_int_equal(view.data[byte], plain[kept++]);
    }
    assert_int_equal(kept, view.count * size);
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

/* Of random bits. Returns false if the shape came out empty. */
static bool make_small_view(struct view *view, struct strided *x, struct shape *shape, int trial,
                            uint64_t *random)
{
    *shape = random_shape(300, random);
    if (shape->count == 0)
        return false;
    make_random(x, ANYN_U8 + trial % 4, shape, random);
    anyn_view given = view_in(x, test_place());
    assert_ok(view_of(view, &given, "x"));
    return true;
}

void arrangements_find_every_element(void **state)
{
    uint64_t random = 7;
    int lattices = 0;
    int stencils = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct shape shape;
        struct strided x;
        struct view view;
        if (!make_small_view(&view, &x, &shape, trial, &random))
            continue;
        lattices += check_lattice(view, x.plain);
        stencils += check_stencil(view, x.plain);
        check_ranking(&view, &random);
        release_strided(&x);
    }
    assert_true(lattices > 200 && stencils > 100);
}

static anyn_status count_block(void *blocks, struct view_block *block)
{
    ++*(int *)blocks;
    return ANYN_OK;
}

/* Blocks of any size give the right answer, so no other test would notice tiny ones. */
void a_small_view_is_one_block(void **state)
{
    uint64_t random = 9;
    anyn_options options = test_options();
    traversal_limit_blocks(0);
    for (int trial = 0; trial < 100; trial++) {
        struct shape shape;
        struct strided x;
        struct view view;
        struct placement placement;
        struct box box;
        int blocks = 0;
        if (!make_small_view(&view, &x, &shape, trial, &random))
            continue;
        assert_ok(place(&placement, (struct array_bytes[]){view_span(&view)}, 1, &options));
        box_of(&box, &view, 1);
        assert_ok(traverse(&(struct traversal){&view, 1, &box, &placement, .take = count_block,
                                               .context = &blocks, .options = &options}));
        assert_int_equal(blocks, 1);
        release_strided(&x);
    }
}
