#include "views/traverse.h"

#include "core/reporter.h"
#include "cpu/float_mode.h"
#include "cpu/shares.h"
#include "cuda/spare.h"
#include "views/gather.h"

#include <pthread.h>
#include <stdatomic.h>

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
    GPU_CACHED_ELEMENTS = 1 << 17,
    GROUP_WORDS = 64
};

/* One lead over all blocks so far. */
struct leader {
    uint128 score;
    uint64_t index;                       /* the lowest known to have it */
    uint64_t first_block, first_position; /* where it is first stored */
    uint64_t groups[GROUP_WORDS];         /* a bit for each run of blocks in which one has it */
};

struct job {
    struct traversal asked;
    struct placement placement;
    unsigned workers;
    unsigned element_bytes; /* of all views together */
    struct box box;
    bool in_index_order;
    bool in_place; /* no block need be gathered */
    struct cut blocks;

    /* Each view has this many elements in a buffer, and on the host each worker has a buffer. */
    uint64_t buffer_length;
    char *host_buffers;
    struct spare gpu_buffer;

    pthread_mutex_t lock; /* of the leaders */
    struct leader leaders[MAX_LEADS];
    int reviewed; /* the lead under review */
    struct reporter reporter;
    _Atomic anyn_status status;
};

static uint64_t longest_block = UINT64_MAX;

void traversal_limit_blocks(uint32_t elements)
{
    longest_block = elements != 0 ? elements : UINT64_MAX;
}

static void cut_box(struct cut *cut, const struct box *box, uint64_t most)
{
    box_cut(cut, box, min_u64(most, longest_block));
}

static bool uses_gpu(const struct placement *placement, int views)
{
    for (int i = 0; i < views; i++)
        if (placement->memories[i].kind == MEMORY_DEVICE)
            return true;
    return placement->device != ANYN_CPU;
}

static unsigned element_bytes(const struct traversal *traversal)
{
    unsigned bytes = size_of(traversal->views[0].dtype);
    return traversal->view_count == 1 ? bytes : bytes + size_of(traversal->views[1].dtype);
}

unsigned traversal_workers(const struct traversal *traversal)
{
    uint64_t count = min_u64(traversal->box->count, UINT32_MAX);
    if (uses_gpu(traversal->placement, traversal->view_count))
        return 1;
    return share_out(count * element_bytes(traversal), traversal->placement->threads).threads;
}

/* ---- One block ----------------------------------------------------------------------------- */

static bool is_gathered_on_gpu(const struct placement *placement, int view)
{
    enum memory_kind kind = placement->memories[view].kind;
    return placement->device == ANYN_CPU ? kind == MEMORY_DEVICE : kind != MEMORY_HOST;
}

static size_t buffer_offset(const struct job *job, int view)
{
    size_t offset = 0;
    for (int i = 0; i < view; i++)
        offset += job->buffer_length * size_of(job->asked.views[i].dtype);
    return offset;
}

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

static bool is_all_on_gpu(const struct job *job)
{
    for (int view = 0; view < job->asked.view_count; view++)
        if (needs_staging(&job->placement, view))
            return false;
    return job->placement.device != ANYN_CPU;
}

static bool takes_as_lattice(const struct job *job, struct lattice *lattice,
                             const struct view *part)
{
    return job->asked.takes_lattices && is_all_on_gpu(job) &&
           (keeps_neighbours_close(part) || job->box.count <= GPU_CACHED_ELEMENTS) &&
           lattice_of(lattice, part);
}

/* Gives the block one view's elements as a plain array or a lattice. */
static anyn_status present(const struct job *job, struct view_block *block, int view)
{
    struct memory *memory = &block->placement.memories[view];
    struct view part;
    box_view(&part, block->box, &job->asked.views[view], view);
    if (view_is_contiguous(&part) ||
        takes_as_lattice(job, &block->arrangement.lattices[view], &part)) {
        memory->data = part.data;
    } else if (is_gathered_on_gpu(&job->placement, view)) {
        char *buffer = (char *)job->gpu_buffer.memory.data + buffer_offset(job, view);
        TRY(gather_on_gpu(buffer, &part, &job->placement, view));
        *memory = job->gpu_buffer.memory;
        memory->data = buffer;
    } else {
        char *buffer = job->host_buffers + block->worker * job->buffer_length * job->element_bytes +
                       buffer_offset(job, view);
        gather_on_cpu(buffer, &part, block->placement.threads);
        *memory = (struct memory){.kind = MEMORY_HOST, .data = buffer};
    }
    block->arrays[view] = memory->data;
    return ANYN_OK;
}

static anyn_status take(const struct job *job, struct view_block *block)
{
    block->placement = job->placement;
    block->numbering = block->numbering ? block->numbering : block->box;
    /* The host goes first, since it may not touch managed memory while a kernel runs. */
    int first = job->asked.view_count == 2 && is_gathered_on_gpu(&job->placement, 0);
    for (int i = 0; i < job->asked.view_count; i++)
        TRY(present(job, block, first ^ i));
    float_mode callers = use_default_float_mode();
    anyn_status status = job->asked.take(job->asked.context, block);
    restore_float_mode(&callers);
    return status;
}

/* ---- Leads --------------------------------------------------------------------------------- */

static uint64_t group_of(const struct job *job, uint64_t block)
{
    return block / divide_up(job->blocks.parts, 64 * (uint64_t)GROUP_WORDS);
}

/* `number` does not matter in a review. */
static void note_leads(struct job *job, const struct view_block *block, uint64_t number)
{
    uint64_t group = group_of(job, number);
    pthread_mutex_lock(&job->lock);
    for (int i = 0; i < MAX_LEADS; i++) {
        struct lead lead = block->leads[i];
        struct leader *leader = &job->leaders[i];
        if (lead.score > leader->score && !block->is_review)
            *leader = (struct leader){lead.score, ANYN_NO_INDEX, UINT64_MAX, 0, {0}};
        if (lead.score == 0 || lead.score != leader->score)
            continue;
        leader->index = min_u64(leader->index, box_index(block->box, lead.position));
        if (block->is_review)
            continue;
        leader->groups[group / 64] |= (uint64_t)1 << group % 64;
        if (number < leader->first_block) {
            leader->first_block = number;
            leader->first_position = lead.position;
        }
    }
    pthread_mutex_unlock(&job->lock);
}

/* Narrows a box to what could come before the element that leads, in index order. */
static bool may_lead(struct job *job, struct box *box)
{
    pthread_mutex_lock(&job->lock);
    uint64_t index = job->leaders[job->reviewed].index;
    pthread_mutex_unlock(&job->lock);
    box_to_index_order(box);
    return box_keep_below(box, index);
}

static anyn_status review_in_order(struct job *job, const struct box *box, unsigned worker)
{
    struct cut tiles;
    cut_box(&tiles, box, job->buffer_length);
    for (uint64_t i = 0; i < tiles.parts; i++) {
        struct box tile;
        box_part(&tile, box, &tiles, i);
        if (!may_lead(job, &tile))
            continue;
        struct view_block block = {
            .box = &tile, .worker = worker, .in_index_order = true, .is_review = true};
        TRY(take(job, &block));
        note_leads(job, &block, 0);
    }
    return ANYN_OK;
}

/* `stored` is in storage order. If it may well have no tie, reading it in place is the quick way to
 * find that out. */
static anyn_status review(struct job *job, const struct box *stored, bool has_tie, unsigned worker)
{
    enum { GATHER_SLOWNESS = 8 };
    struct box box;
    box_copy(&box, stored);
    if (!may_lead(job, &box))
        return ANYN_OK;
    if (!has_tie && job->in_place && box.count > stored->count / GATHER_SLOWNESS) {
        struct view_block block = {.box = stored, .worker = worker, .is_review = true};
        TRY(take(job, &block));
        note_leads(job, &block, 0);
        if (block.leads[job->reviewed].score != job->leaders[job->reviewed].score)
            return ANYN_OK;
    }
    return review_in_order(job, &box, worker);
}

static anyn_status review_block(struct job *job, uint64_t number, unsigned worker)
{
    const struct leader *leader = &job->leaders[job->reviewed];
    uint64_t group = group_of(job, number);
    struct box box;
    if (number < leader->first_block || !(leader->groups[group / 64] >> group % 64 & 1))
        return ANYN_OK;
    box_part(&box, &job->box, &job->blocks, number);
    if (number != leader->first_block)
        return review(job, &box, true, worker);
    for (int axis = box.axes - 1; axis >= 0; axis--) {
        struct box rest;
        box_copy(&rest, &box);
        if (box_keep_after(&rest, leader->first_position, axis))
            TRY(review(job, &rest, false, worker));
    }
    return ANYN_OK;
}

/* ---- All blocks ---------------------------------------------------------------------------- */

static bool needs_review(const struct job *job)
{
    return job->asked.has_leads && !job->in_index_order && job->placement.device == ANYN_CPU;
}

static bool needs_ranking(const struct job *job)
{
    return job->asked.has_leads && !job->in_index_order && job->placement.device != ANYN_CPU;
}

static anyn_status take_ranked(const struct job *job, struct view_block block)
{
    struct ranking ranking;
    struct box sorted;
    ranking_of(&ranking, block.box);
    box_copy(&sorted, block.box);
    box_to_index_order(&sorted);
    block.arrangement.ranking = &ranking;
    block.numbering = &sorted;
    return take(job, &block);
}

static anyn_status count_block(struct job *job, uint64_t number, unsigned worker)
{
    struct box box;
    box_part(&box, &job->box, &job->blocks, number);
    struct view_block block = {
        .box = &box, .worker = worker, .in_index_order = job->in_index_order};
    TRY(needs_ranking(job) ? take_ranked(job, block) : take(job, &block));
    if (needs_review(job))
        note_leads(job, &block, number);
    return ANYN_OK;
}

/* Only worker 0, the caller, can fail: it alone reports progress, and a GPU has no other. */
static void work(void *context, uint64_t number, unsigned worker)
{
    struct job *job = context;
    if (job->status != ANYN_OK)
        return;
    anyn_status status = (job->reviewed < 0 ? count_block : review_block)(job, number, worker);
    if (status == ANYN_OK && worker == 0)
        status = report_progress(&job->reporter,
                                 job->reviewed < 0 ? (double)number / job->blocks.parts : 1);
    if (status != ANYN_OK)
        job->status = status;
}

static anyn_status work_through(struct job *job)
{
    parallel_for(job->blocks.parts, job->workers, work, job);
    for (job->reviewed = 0; job->reviewed < MAX_LEADS; job->reviewed++)
        if (job->leaders[job->reviewed].score != 0)
            parallel_for(job->blocks.parts, job->workers, work, job);
    return job->status;
}

static bool is_few(const struct job *job)
{
    uint64_t few = job->placement.gpu == ANYN_CPU ? CPU_FEW_ELEMENTS : GPU_FEW_ELEMENTS;
    return job->asked.has_leads && job->asked.box->count <= min_u64(few, longest_block);
}

static void note_order(struct job *job)
{
    job->in_index_order = true;
    for (int axis = 0; axis < job->box.axes; axis++)
        job->in_index_order &=
            job->box.along[axis].steps[INDICES] == job->asked.box->along[axis].steps[INDICES];
}

static void choose_order(struct job *job)
{
    const struct box *given = job->asked.box;
    box_copy(&job->box, given);
    if (job->asked.keeps_index_order || is_few(job) || !box_to_storage_order(&job->box))
        box_copy(&job->box, given);
    note_order(job);
}

static bool is_dense(const struct job *job)
{
    struct view whole;
    for (int view = 0; view < job->asked.view_count; view++) {
        box_view(&whole, &job->box, &job->asked.views[view], view);
        if (!view_is_contiguous(&whole))
            return false;
    }
    return true;
}

static uint64_t arranged_length(const struct job *job)
{
    return min_u64(ARRANGED_BYTES / job->element_bytes, DIVISION_LIMIT);
}

static uint64_t dense_length(const struct job *job)
{
    if (needs_ranking(job))
        return arranged_length(job);
    if (job->placement.gpu != ANYN_CPU)
        return needs_review(job) ? PINNED_BLOCK_BYTES / job->element_bytes : job->box.count;
    uint64_t even = job->box.count / BLOCKS_PER_THREAD / job->workers;
    return min_u64(max_u64(even, job->buffer_length), LARGEST_PIECE / job->element_bytes);
}

/* Tries the largest blocks that can be lattices. Where one starts and ends bears on that. */
static bool cut_into_lattices(struct job *job)
{
    enum { MOST_BLOCKS = 4096 };
    cut_box(&job->blocks, &job->box, arranged_length(job));
    bool fits = job->blocks.parts <= MOST_BLOCKS;
    for (uint64_t number = 0; fits && number < job->blocks.parts; number++) {
        struct box box;
        struct view part;
        struct lattice lattice;
        box_part(&box, &job->box, &job->blocks, number);
        for (int view = 0; view < job->asked.view_count; view++) {
            box_view(&part, &box, &job->asked.views[view], view);
            fits &= view_is_contiguous(&part) || takes_as_lattice(job, &lattice, &part);
        }
    }
    return fits;
}

/* Two views that disagree may both be lattices in the order of one, as channels first and channels
 * last are in the order of the latter. */
static bool arrange_as_lattices(struct job *job)
{
    if (job->placement.device == ANYN_CPU || !job->asked.takes_lattices)
        return false;
    bool fits = cut_into_lattices(job);
    for (int view = 0; !fits && !is_few(job) && view < job->asked.view_count; view++) {
        box_to_order_of(&job->box, view);
        note_order(job);
        fits = cut_into_lattices(job);
    }
    if (!fits)
        choose_order(job);
    return fits;
}

static uint64_t most_buffer_bytes(const struct job *job)
{
    if (job->placement.gpu == ANYN_CPU)
        return CPU_BUFFER_BYTES;
    return is_all_on_gpu(job) ? GPU_BUFFER_BYTES : STAGED_BUFFER_BYTES;
}

/* Also gets the buffers, which the caller releases even after a failure. */
static anyn_status cut_into_blocks(struct job *job)
{
    const struct placement *placement = &job->placement;
    uint64_t most = most_buffer_bytes(job);
    job->buffer_length = BUFFER_ALIGNMENT * min_u64(most / job->element_bytes / BUFFER_ALIGNMENT,
                                                    divide_up(job->box.count, BUFFER_ALIGNMENT));
    job->in_place = is_dense(job);
    if (job->in_place)
        cut_box(&job->blocks, &job->box, dense_length(job));
    else if (arrange_as_lattices(job))
        job->in_place = true;
    else
        cut_box(&job->blocks, &job->box, job->buffer_length);
    bool on_host = false;
    bool on_gpu = false;
    for (int view = 0; view < job->asked.view_count; view++)
        *(is_gathered_on_gpu(placement, view) ? &on_gpu : &on_host) |=
            !job->in_place || needs_review(job);

    size_t bytes = job->buffer_length * job->element_bytes;
    if (on_host)
        TRY(anyn_alloc((void **)&job->host_buffers, job->workers * bytes, ANYN_CPU));
    return on_gpu ? spare_borrow(&job->gpu_buffer, bytes, placement->gpu) : ANYN_OK;
}

anyn_status traverse(const struct traversal *traversal)
{
    struct job job = {.asked = *traversal,
                      .placement = *traversal->placement,
                      .workers = traversal_workers(traversal),
                      .element_bytes = element_bytes(traversal),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .reviewed = -1,
                      .reporter = {traversal->options}};
    /* The stream may still be writing pinned or managed memory that the CPU is about to read. */
    if (job.placement.device == ANYN_CPU && job.placement.gpu != ANYN_CPU)
        TRY(anyn_synchronize(job.placement.gpu, job.placement.stream));
    if (!uses_gpu(&job.placement, traversal->view_count)) {
        job.placement.gpu = ANYN_CPU;
        job.placement.threads = 1;
    }
    choose_order(&job);
    anyn_status status = cut_into_blocks(&job);
    if (status == ANYN_OK)
        status = work_through(&job);
    if (job.gpu_buffer.bytes != 0)
        spare_return(job.gpu_buffer, status);
    (void)anyn_free(job.host_buffers);
    return status;
}
