#include "views/traverse.h"

#include "core/reporter.h"
#include "cpu/float_mode.h"
#include "cpu/threads.h"
#include "cuda/spare.h"
#include "views/gather.h"
#include "views/itinerary.h"

#include <pthread.h>
#include <stdatomic.h>

enum { GROUP_WORDS = 64 };

/* One lead over all blocks so far. */
struct leader {
    uint128 score;
    uint64_t index;                       /* the lowest known to have it */
    uint64_t first_block, first_position; /* where it is first stored */
    uint64_t groups[GROUP_WORDS];         /* a bit for each run of blocks in which one has it */
};

struct job {
    struct itinerary way;
    char *host_buffers; /* one for each worker */
    struct spare gpu_buffer;

    pthread_mutex_t lock; /* of the leaders */
    struct leader leaders[MAX_LEADS];
    int reviewed; /* the lead under review */
    struct reporter reporter;
    _Atomic anyn_status status;
};

/* ---- One block ----------------------------------------------------------------------------- */

static bool is_gathered_on_gpu(const struct placement *placement, int view)
{
    enum memory_kind kind = placement->memories[view].kind;
    return placement->device == ANYN_CPU ? kind == MEMORY_DEVICE : kind != MEMORY_HOST;
}

static size_t buffer_bytes(const struct job *job)
{
    return buffer_offset(&job->way, job->way.asked.view_count);
}

/* Gives the block one view's elements in place, or else as a plain array. */
static anyn_status present(const struct job *job, struct view_block *block, int view,
                           const struct view *part, bool is_in_place)
{
    struct memory *memory = &block->placement.memories[view];
    if (is_in_place) {
        memory->data = part->data;
    } else if (job->way.asked.takes_rows && block->placement.gpu == ANYN_CPU &&
               lies_in_rows(part)) {
        memory->data = NULL;
    } else if (is_gathered_on_gpu(&job->way.placement, view)) {
        char *buffer = (char *)job->gpu_buffer.memory.data + buffer_offset(&job->way, view);
        TRY(gather_on_gpu(buffer, part, &job->way.placement, view));
        *memory = job->gpu_buffer.memory;
        memory->data = buffer;
    } else {
        char *buffer =
            job->host_buffers + block->worker * buffer_bytes(job) + buffer_offset(&job->way, view);
        gather_on_cpu(buffer, part, block->placement.threads);
        *memory = (struct memory){.kind = MEMORY_HOST, .data = buffer};
    }
    block->arrays[view] = memory->data;
    return ANYN_OK;
}

static anyn_status take(const struct job *job, struct view_block *block)
{
    block->placement = job->way.placement;
    block->numbering = block->numbering ? block->numbering : block->box;
    struct view parts[MAX_VIEWS];
    unsigned scattered = arrange(&block->arrangement, parts, &job->way, block->box);
    /* The host goes first, since it may not touch managed memory while a kernel runs. */
    int first = job->way.asked.view_count == 2 && is_gathered_on_gpu(&job->way.placement, 0);
    for (int i = 0; i < job->way.asked.view_count; i++) {
        int view = first ^ i;
        TRY(present(job, block, view, &parts[view], !(scattered >> view & 1)));
    }
    float_mode callers = use_default_float_mode();
    anyn_status status = job->way.asked.take(job->way.asked.context, block);
    restore_float_mode(&callers);
    return status;
}

/* ---- Leads --------------------------------------------------------------------------------- */

static uint64_t group_of(const struct job *job, uint64_t block)
{
    return block / divide_up(job->way.blocks.parts, 64 * (uint64_t)GROUP_WORDS);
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
    cut_into_blocks(&tiles, box, job->way.buffer_length);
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
    if (!has_tie && job->way.in_place && box.count > stored->count / GATHER_SLOWNESS) {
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
    box_part(&box, &job->way.box, &job->way.blocks, number);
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
    box_part(&box, &job->way.box, &job->way.blocks, number);
    struct view_block block = {
        .box = &box, .worker = worker, .in_index_order = job->way.in_index_order};
    TRY(needs_ranking(&job->way) ? take_ranked(job, block) : take(job, &block));
    if (needs_review(&job->way))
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
                                 job->reviewed < 0 ? (double)number / job->way.blocks.parts : 1);
    if (status != ANYN_OK)
        job->status = status;
}

static anyn_status work_through(struct job *job)
{
    parallel_for(job->way.blocks.parts, job->way.workers, work, job);
    for (job->reviewed = 0; job->reviewed < MAX_LEADS; job->reviewed++)
        if (job->leaders[job->reviewed].score != 0)
            parallel_for(job->way.blocks.parts, job->way.workers, work, job);
    return job->status;
}

/* The caller releases them, even after a failure. */
static anyn_status get_buffers(struct job *job)
{
    const struct placement *placement = &job->way.placement;
    size_t bytes = buffer_bytes(job);
    bool on_host = false;
    bool on_gpu = false;
    for (int view = 0; view < job->way.asked.view_count; view++)
        *(is_gathered_on_gpu(placement, view) ? &on_gpu : &on_host) |= job->way.is_buffered[view];
    if (on_host)
        TRY(anyn_alloc((void **)&job->host_buffers, job->way.workers * bytes, ANYN_CPU));
    return on_gpu ? spare_borrow(&job->gpu_buffer, bytes, placement->gpu) : ANYN_OK;
}

anyn_status traverse(const struct traversal *traversal)
{
    const struct placement *placement = traversal->placement;
    struct job job = {
        .lock = PTHREAD_MUTEX_INITIALIZER, .reviewed = -1, .reporter = {traversal->options}};
    /* The stream may still be writing pinned or managed memory that the CPU is about to read. */
    if (placement->device == ANYN_CPU && placement->gpu != ANYN_CPU)
        TRY(anyn_synchronize(placement->gpu, placement->stream));
    itinerary_of(&job.way, traversal);
    anyn_status status = get_buffers(&job);
    if (status == ANYN_OK)
        status = work_through(&job);
    if (job.gpu_buffer.bytes != 0)
        spare_return(job.gpu_buffer, status);
    (void)anyn_free(job.host_buffers);
    return status;
}
