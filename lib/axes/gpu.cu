/* The reductions along axes, for one WORK and one size of element: docs/internals/axes.md. */
#include "axes/gpu_batch.cuh"
#include "axes/gpu_merge.cuh"
#include "axes/gpu_seats.cuh"

DEVICE unsigned write_answer(const struct lines *lines, uint64_t slot, union tally tally)
{
    const int level = take_level(&tally);
    if (lines->repeats > 1)
        tally_repeat(WORK, lines, &tally);
    const struct query *query = &lines->query;
    if (WORK == FIND_BEST && !(query->figure & NEEDS_INDEX) && !query->skip_nan) {
        ((element *)lines->out)[slot] =
            element_of_score(&query->scoring, (element)tally.best.score);
        return 0;
    }
    struct answer answer = answer_at_level(query, &tally, level);
    unsigned bytes = WORK == FIND_BEST       ? (query->figure & NEEDS_INDEX ? 8 : DTYPE_BYTES)
                     : query->out_bytes == 4 ? 4
                                             : 8;
    put_answer(lines->out, bytes, slot, answer.bits);
    return answer.trouble;
}

/* ---- Short lines: several to a thread ------------------------------------------------------ */

DEVICE void reduce_short_lines(enum form form, const struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    const int least_depth = form == UP_TO_4 ? QUAD : 2 * QUAD;
    const int depth = form == UP_TO_4 || BATCH == least_depth ? least_depth : launch->depth;
    unsigned troubles = 0;
    for (uint64_t bundle = blockIdx.x; bundle < launch->bundles; bundle += gridDim.x) {
        const uint64_t first = bundle * launch->abreast;
        const unsigned count = (unsigned)min_u64(lines->count - first, launch->abreast);
        struct batch batch = load_short_lines(launch, least_depth, depth, first, count);
#pragma unroll 1
        for (unsigned line = threadIdx.x; line < count; line += AXES_THREADS) {
            union tally tally = {};
            if (HAS_CENTRES)
                batch.centre = centre_in(lines->query.dtype, &batch);
            add_batch(&lines->query, &tally, 1, batch, 0, true);
            if (WORK == FIND_BEST)
                tally.best.index = (uint32_t)tally.best.index / PACK;
            troubles |= write_answer(lines, locate_line(lines, first + line).slot, tally);
            drop_front(&batch, least_depth);
        }
    }
    report_troubles(launch, troubles);
}

/* ---- Longer lines: a team to each, or to each pack of `together` --------------------------- */

/* The whole block calls this, even threads that have no line. Warps that share cache
 * lines keep in step. After its first two, a piece takes chunks from a counter: so the grid reads
 * one narrow, moving window, and its blocks end together. */
DEVICE void tally_piece(int together, bool in_pieces, const struct axes_launch *launch,
                        union tally *tallies, struct task task, struct pack pack, unsigned rank)
{
    __shared__ uint32_t claims[2]; /* in turn, which needs only one barrier a chunk */
    uint32_t next = task.piece + launch->pieces;
    unsigned turn = 0;
    word centre = 0;
#pragma unroll 1
    for (uint32_t number = task.piece; number < launch->chunks; turn ^= 1) {
        /* One claim for each chunk brings the counter round to zero again. */
        const bool claims_next = in_pieces && threadIdx.x == 0;
        const uint32_t claim =
            claims_next ? atomicInc(&launch->shelf->claims[task.bundle], launch->chunks - 1) : 0;
        if (pack.lines != 0) {
            struct chunk chunk =
                chunk_of(launch, together, launch->lines.data + pack.spot.offset, number);
            struct batch batch =
                loads_vectors(launch, together)
                    ? load_vectors(launch, chunk.run_data, chunk.start, rank)
                    : load_strided(launch, together > 1, together > 1 ? pack.lines : 1,
                                   chunk.run_data, chunk.start, rank,
                                   in_pieces ? next - number : 1);
            if (HAS_CENTRES && number == task.piece) /* while the first batch is on its way */
                centre = load_centre(launch, launch->lines.data + pack.spot.offset);
            batch.centre = centre;
            add_batch(&launch->lines.query, tallies, together, batch,
                      (uint64_t)number * (BATCH * PACK), false);
        }
        if (claims_next)
            claims[turn] = claim;
        if (in_pieces || launch->keeps_in_step)
            __syncthreads();
        number = in_pieces ? next : number + 1;
        if (in_pieces)
            next = 2 * launch->pieces + claims[turn];
    }
}

/* A block merges its own tallies. If it is the last of a group of pieces to end, it then merges
 * theirs; and so on, up a tree, until one block has the whole bundle's. */
DEVICE unsigned finish_piece(int together, bool in_pieces, const struct axes_launch *launch,
                             union tally *tallies, struct task task, uint64_t number,
                             struct pack pack, unsigned rank)
{
    const struct lines *lines = &launch->lines;
    struct group group = {task.piece, 0, 0};
    unsigned span = 1;
    unsigned troubles = 0;
    for (int round = 0;; round++) {
        bool is_whole = !in_pieces || span >= launch->pieces;
#pragma unroll 1
        for (int i = 0; i < together; i++) {
            const bool exists = i < pack.lines;
            const uint32_t line = (uint32_t)number * together + i;
            union tally tally = tallies[0];
#pragma unroll
            for (int j = 1; j < together; j++)
                tallies[j - 1] = tallies[j];
            if (exists && round != 0)
                tally = collect_group(launch, line, rank, group);
            else if (exists && WORK == FIND_BEST && (lines->query.figure & NEEDS_INDEX))
                tally.best.index = position_of_place(
                    launch, together, lines->data + pack.spot.offset, rank, tally.best.index);
            merge_team(launch, rank, &tally);
            if (exists && rank == 0 && !is_whole)
                shelve_piece(launch, line, group.first, &tally);
            else if (exists && rank == 0)
                troubles |= write_answer(lines, pack.spot.slot + i * lines->kept[0].step, tally);
        }
        if (is_whole)
            return troubles;
        group.apart = span;
        span <<= LOG2_LEAST_MERGED + highest_bit(launch->team);
        group.first &= -span;
        group.end = min(group.first + span, launch->pieces);
        if (!is_last_of(&launch->shelf->tickets[round][task.bundle * launch->pieces + group.first],
                        (group.end - group.first + group.apart - 1) >> highest_bit(group.apart)))
            return 0;
    }
}

DEVICE void reduce_piece(int together, bool in_pieces, const struct axes_launch *launch,
                         struct task task, struct seat seat)
{
    const uint64_t number = task.bundle * launch->abreast + seat.team;
    const bool exists = number < launch->teams && seat.rank < launch->team;
    union tally tallies[PACK] = {};
    tally_piece(together, in_pieces, launch, tallies, task,
                exists ? locate_pack(launch, together, number) : pack{}, seat.rank);
    /* Finding the pack again spares the registers that would have held it. */
    report_troubles(launch, finish_piece(together, in_pieces, launch, tallies, task, number,
                                         exists ? locate_pack(launch, together, number) : pack{},
                                         seat.rank));
}

DEVICE void reduce_bundles(int together, const struct axes_launch *launch)
{
    const struct seat seat = take_seat(launch);
    for (struct task task = {blockIdx.x, 0}; task.bundle < launch->bundles;
         task.bundle += gridDim.x) {
        prefetch_bundle(launch, task.bundle);
        reduce_piece(together, false, launch, task, seat);
    }
}

DEVICE void reduce(enum form form, const struct axes_launch *launch)
{
    const int together = is_in_packs(form) ? PACK : 1;
    if (!has_kernel(WORK, form, DTYPE_BYTES))
        return;
    let_next_kernel_start();
    if (form < IN_TEAMS)
        reduce_short_lines(form, launch);
    else if (is_in_pieces(form))
        reduce_piece(together, true, launch, task_of(launch, blockIdx.x), take_seat(launch));
    else
        reduce_bundles(together, launch);
}

/* ---- The kernels, named for their form ----------------------------------------------------- */

/* Two tallies with squares need the registers of a block fewer. */
#define IS_CRAMPED(form) (WORK == ADD_SQUARES && DTYPE_BYTES == 2 && (form) >= IN_PACKS)
#define KERNEL(name, form)                                                                         \
    extern "C" __global__ void __launch_bounds__(AXES_THREADS, RESIDENT_BLOCKS - IS_CRAMPED(form)) \
        name(const IN_PLACE struct axes_launch launch)

KERNEL(up_to_4, UP_TO_4)
{
    reduce(UP_TO_4, &launch);
}

KERNEL(up_to_16, UP_TO_16)
{
    reduce(UP_TO_16, &launch);
}

KERNEL(in_teams, IN_TEAMS)
{
    reduce(IN_TEAMS, &launch);
}

KERNEL(in_pieces, IN_PIECES)
{
    reduce(IN_PIECES, &launch);
}

KERNEL(in_packs, IN_PACKS)
{
    reduce(IN_PACKS, &launch);
}

KERNEL(in_pack_pieces, IN_PACK_PIECES)
{
    reduce(IN_PACK_PIECES, &launch);
}
