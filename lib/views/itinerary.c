#include "views/itinerary.h"

#include "cpu/shares.h"
#include "views/gather.h"

enum {
    /* A gathered block is still in the L2 cache when it is worked on. */
    CPU_BUFFER_BYTES = 256 << 10,
    /* Each block costs a GPU two launches and a wait, which is the time to read 100 MB. */
    GPU_BUFFER_BYTES = 128 << 20,
    STAGED_BUFFER_BYTES = 32 << 20,
    BUFFER_ALIGNMENT = 256,
    /* Blocks that are read in place cost a little to start, and the more to review the larger they
     * are. */
    PINNED_BLOCK_BYTES = 256 << 20,
    BLOCKS_PER_THREAD = 64,
    /* Reading so few out of order is quicker than settling ties. */
    CPU_FEW_ELEMENTS = 2048,
    GPU_FEW_ELEMENTS = 1 << 20,
    /* And reading so few across their lines is quicker than a launch to gather them. */
    GPU_CACHED_ELEMENTS = 1 << 17
};

static uint64_t longest_block = UINT64_MAX;

void traversal_limit_blocks(uint32_t elements)
{
    longest_block = elements != 0 ? elements : UINT64_MAX;
}

void cut_into_blocks(struct cut *cut, const struct box *box, uint64_t most)
{
    box_cut(cut, box, min_u64(most, longest_block));
}

static bool uses_gpu(const struct traversal *traversal)
{
    for (int view = 0; view < traversal->view_count; view++)
        if (traversal->placement->memories[view].kind == MEMORY_DEVICE)
            return true;
    return traversal->placement->device != ANYN_CPU;
}

static bool is_all_on_gpu(const struct itinerary *itinerary)
{
    for (int view = 0; view < itinerary->asked.view_count; view++)
        if (needs_staging(&itinerary->placement, view))
            return false;
    return itinerary->placement.device != ANYN_CPU;
}

/* Of all views together. */
static unsigned element_bytes(const struct traversal *traversal)
{
    unsigned bytes = size_of(traversal->views[0].dtype);
    return traversal->view_count == 1 ? bytes : bytes + size_of(traversal->views[1].dtype);
}

unsigned traversal_workers(const struct traversal *traversal)
{
    uint64_t count = min_u64(traversal->box->count, UINT32_MAX);
    if (uses_gpu(traversal))
        return 1;
    return share_out(count * element_bytes(traversal), traversal->placement->threads).threads;
}

/* ---- The order ----------------------------------------------------------------------------- */

static bool may_reorder(const struct itinerary *itinerary)
{
    const struct traversal *asked = &itinerary->asked;
    uint64_t few = itinerary->placement.gpu == ANYN_CPU ? CPU_FEW_ELEMENTS : GPU_FEW_ELEMENTS;
    return !asked->keeps_index_order &&
           (!asked->has_leads || asked->box->count > min_u64(few, longest_block));
}

static void note_order(struct itinerary *itinerary)
{
    itinerary->in_index_order = true;
    for (int axis = 0; axis < itinerary->box.axes; axis++)
        itinerary->in_index_order &= itinerary->box.along[axis].steps[INDICES] ==
                                     itinerary->asked.box->along[axis].steps[INDICES];
}

/* That of storage, if the views agree on one. */
static void take_common_order(struct itinerary *itinerary)
{
    box_copy(&itinerary->box, itinerary->asked.box);
    if (may_reorder(itinerary) && !box_to_storage_order(&itinerary->box))
        box_copy(&itinerary->box, itinerary->asked.box);
    note_order(itinerary);
}

static void take_order_of(struct itinerary *itinerary, int view)
{
    if (may_reorder(itinerary))
        box_to_order_of(&itinerary->box, view);
    note_order(itinerary);
}

/* ---- Reading in place ---------------------------------------------------------------------- */

/* A kernel reads a lattice in order. That is quick if it meets an element's neighbour in memory
 * while the line is still in the nearest cache. */
static bool keeps_neighbours_close(const struct view *part)
{
    enum { MOST_BETWEEN = 256 };
    uint64_t between = 1;
    for (int axis = nearest_axis(part) + 1; axis < part->axes; axis++)
        between *= part->shape[axis];
    return between <= MOST_BETWEEN;
}

static bool arrange_lattice(struct lattice *lattice, const struct itinerary *itinerary,
                            const struct view *part)
{
    return itinerary->asked.takes_lattices && is_all_on_gpu(itinerary) &&
           (keeps_neighbours_close(part) || itinerary->box.count <= GPU_CACHED_ELEMENTS) &&
           lattice_of(lattice, part);
}

static bool arrange_stencil(struct stencil *stencil, const struct itinerary *itinerary,
                            const struct view *part)
{
    return itinerary->asked.takes_stencils && is_all_on_gpu(itinerary) &&
           !needs_ranking(itinerary) && stencil_of(stencil, part);
}

unsigned arrange(struct arrangement *arrangement, struct view *parts,
                 const struct itinerary *itinerary, const struct box *box)
{
    unsigned scattered = 0;
    for (int view = 0; view < itinerary->asked.view_count; view++) {
        box_view(&parts[view], box, &itinerary->asked.views[view], view);
        if (!view_is_contiguous(&parts[view]) &&
            !arrange_lattice(&arrangement->lattices[view], itinerary, &parts[view]))
            scattered |= 1U << view;
    }
    if (scattered == 0 || !arrange_stencil(&arrangement->stencil, itinerary, parts))
        return scattered;
    memset(arrangement->lattices, 0, sizeof arrangement->lattices);
    return 0;
}

static bool is_dense(const struct itinerary *itinerary, int view)
{
    struct view whole;
    box_view(&whole, &itinerary->box, &itinerary->asked.views[view], view);
    return view_is_contiguous(&whole);
}

static uint64_t arranged_length(const struct itinerary *itinerary)
{
    return min_u64(ARRANGED_BYTES / element_bytes(&itinerary->asked), DIVISION_LIMIT);
}

static bool cut_dense_views(struct itinerary *itinerary)
{
    unsigned bytes = element_bytes(&itinerary->asked);
    uint64_t most = itinerary->box.count;
    if (!is_dense(itinerary, 0) || !is_dense(itinerary, itinerary->asked.view_count - 1))
        return false;
    if (needs_ranking(itinerary))
        most = arranged_length(itinerary);
    else if (itinerary->placement.gpu == ANYN_CPU)
        most = min_u64(
            max_u64(most / BLOCKS_PER_THREAD / itinerary->workers, itinerary->buffer_length),
            LARGEST_PIECE / bytes);
    else if (needs_review(itinerary))
        most = PINNED_BLOCK_BYTES / bytes;
    cut_into_blocks(&itinerary->blocks, &itinerary->box, most);
    return true;
}

/* Where a block starts and ends bears on that, so each is tried. */
static bool are_blocks_in_place(const struct itinerary *itinerary)
{
    enum { MOST_BLOCKS = 4096 };
    bool fits = itinerary->blocks.parts <= MOST_BLOCKS;
    for (uint64_t number = 0; fits && number < itinerary->blocks.parts; number++) {
        struct box box;
        struct view parts[MAX_VIEWS];
        struct arrangement arrangement;
        box_part(&box, &itinerary->box, &itinerary->blocks, number);
        fits = arrange(&arrangement, parts, itinerary, &box) == 0;
    }
    return fits;
}

/* Lattices and stencils have a limited span, so smaller blocks may do where larger ones fail. */
static bool cut_in_place(struct itinerary *itinerary)
{
    enum { FEWEST_ELEMENTS = 16 << 20 };
    uint64_t most = min_u64(arranged_length(itinerary), itinerary->box.count);
    do {
        cut_into_blocks(&itinerary->blocks, &itinerary->box, most);
        if (are_blocks_in_place(itinerary))
            return true;
        most /= 2;
    } while (most >= FEWEST_ELEMENTS);
    return false;
}

/* Two views that disagree may both be lattices in the order of one, as channels first and channels
 * last are in the order of the latter. */
static bool cut_arranged_views(struct itinerary *itinerary)
{
    if (!is_all_on_gpu(itinerary))
        return false;
    bool fits = cut_in_place(itinerary);
    for (int view = 0; !fits && may_reorder(itinerary) && view < itinerary->asked.view_count;
         view++) {
        take_order_of(itinerary, view);
        fits = cut_in_place(itinerary);
    }
    return fits;
}

/* ---- Gathering ----------------------------------------------------------------------------- */

size_t buffer_offset(const struct itinerary *itinerary, int view)
{
    size_t bytes = 0;
    for (int i = 0; i < view; i++)
        bytes += itinerary->is_buffered[i] ? size_of(itinerary->asked.views[i].dtype) : 0;
    return itinerary->buffer_length * bytes;
}

static uint64_t buffer_length_for(const struct itinerary *itinerary, unsigned element_bytes)
{
    uint64_t bytes = itinerary->placement.gpu == ANYN_CPU ? CPU_BUFFER_BYTES
                     : is_all_on_gpu(itinerary)           ? GPU_BUFFER_BYTES
                                                          : STAGED_BUFFER_BYTES;
    return BUFFER_ALIGNMENT * min_u64(bytes / element_bytes / BUFFER_ALIGNMENT,
                                      divide_up(itinerary->asked.box->count, BUFFER_ALIGNMENT));
}

/* Whether the blocks leave a view runs that are long enough for a GPU's memory. */
static bool leaves_long_runs(const struct itinerary *itinerary, int view)
{
    enum { LONG_RUN_BYTES = 128 };
    for (int axis = 0; axis < itinerary->box.axes; axis++) {
        const struct box_axis *along = &itinerary->box.along[axis];
        uint64_t extent = itinerary->blocks.extents[axis];
        uint64_t reach = extent * llabs(along->steps[view]);
        if (extent < along->extent && reach != 0 && reach < LONG_RUN_BYTES)
            return false;
    }
    return true;
}

/* Slabs of a dense view are plain arrays, so only the other view need be gathered. */
static bool cut_slabs_of(struct itinerary *itinerary, int dense)
{
    int other = 1 - dense;
    uint64_t length = buffer_length_for(itinerary, size_of(itinerary->asked.views[other].dtype));
    uint64_t most = min_u64(min_u64(length, arranged_length(itinerary)), longest_block);
    take_order_of(itinerary, dense);
    box_cut_slabs(&itinerary->blocks, &itinerary->box, most);
    if (!is_dense(itinerary, dense) || !leaves_long_runs(itinerary, other))
        return false;
    itinerary->is_buffered[dense] = false;
    itinerary->buffer_length = length;
    return true;
}

static void cut_for_gathering(struct itinerary *itinerary)
{
    if (itinerary->asked.view_count == 2 && is_all_on_gpu(itinerary)) {
        /* Slabs in index order have no ties to settle. */
        box_copy(&itinerary->box, itinerary->asked.box);
        int better = is_dense(itinerary, 1);
        if (cut_slabs_of(itinerary, better) || cut_slabs_of(itinerary, 1 - better))
            return;
    }
    take_common_order(itinerary);
    cut_into_blocks(&itinerary->blocks, &itinerary->box, itinerary->buffer_length);
}

void itinerary_of(struct itinerary *itinerary, const struct traversal *traversal)
{
    itinerary->asked = *traversal;
    itinerary->placement = *traversal->placement;
    itinerary->workers = traversal_workers(traversal);
    if (!uses_gpu(traversal)) {
        itinerary->placement.gpu = ANYN_CPU;
        itinerary->placement.threads = 1;
    }
    itinerary->buffer_length = buffer_length_for(itinerary, element_bytes(traversal));
    take_common_order(itinerary);
    itinerary->in_place = cut_dense_views(itinerary) || cut_arranged_views(itinerary);
    for (int view = 0; view < MAX_VIEWS; view++)
        itinerary->is_buffered[view] = !itinerary->in_place || needs_review(itinerary);
    if (!itinerary->in_place)
        cut_for_gathering(itinerary);
}
