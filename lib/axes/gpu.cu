/* The reductions along axes, for one WORK and one size of element: docs/internals/axes.md. */
#include "axes/gpu_batch.cuh"
#include "cuda/warp.cuh"

DEVICE unsigned write_answer(const struct lines *lines, uint64_t line, union tally tally)
{
    if (lines->repeats > 1)
        tally_repeat(WORK, lines, &tally);
    struct answer answer = tally_answer(WORK, &lines->query, &tally);
    unsigned bytes = lines->query.out_bytes;
    put_answer(lines->out, bytes, locate_line(lines, line).slot,
               answer.trouble == UNPROVEN ? unproven_mark(bytes) : answer.bits);
    return answer.trouble;
}

/* ---- Short lines: several to a thread ------------------------------------------------------ */

DEVICE void reduce_short_lines(int depth, const struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    const int lines_each = BATCH / depth;
    unsigned troubles = 0;
    for (uint64_t bundle = blockIdx.x; bundle < launch->bundles; bundle += gridDim.x) {
        uint64_t line = bundle * (lines_each * AXES_THREADS) + threadIdx.x;
        const char *starts[BATCH / QUAD];
#pragma unroll
        for (int i = 0; i < lines_each; i++)
            starts[i] =
                lines->data +
                locate_line(lines, min_u64(line + i * AXES_THREADS, lines->count - 1)).offset;
        struct batch batch = load_short_lines(launch, starts, depth);
#pragma unroll 1
        for (int i = 0; i < lines_each && line < lines->count; i++, line += AXES_THREADS) {
            union tally tally = {};
            add_batch(&lines->query, &tally, 1, batch, 0, true);
            if (WORK == FIND_BEST)
                tally.best.index /= PACK;
            troubles |= write_answer(lines, line, tally);
            drop_front(&batch, depth);
        }
    }
    report_troubles(launch, troubles);
}

/* ---- Longer lines: a team to each, or to each pack of `together` --------------------------- */

/* A thread's place in its block. Those left over have a rank past the team's last. */
struct seat {
    unsigned team, rank;
};

DEVICE struct seat take_seat(const struct axes_launch *launch)
{
    unsigned row = launch->side_by_side ? launch->abreast : launch->team;
    unsigned major = threadIdx.x / row;
    unsigned minor = threadIdx.x - major * row;
    struct seat across = {minor, major};
    struct seat along = {major, minor};
    return launch->side_by_side ? across : along;
}

DEVICE bool loads_vectors(const struct axes_launch *launch, int together)
{
    return together == 1 && launch->loading == BY_VECTORS;
}

struct chunk {
    uint32_t run, start; /* the number of its run, and its first position in that */
    const char *run_data;
};

DEVICE struct chunk chunk_of(const struct axes_launch *launch, int together, const char *line,
                             uint32_t number)
{
    const struct lines *lines = &launch->lines;
    struct chunk chunk = {0, 0, line};
    if (lines->reduced_count > 1) {
        chunk.run = number / launch->run_chunks;
        number -= chunk.run * launch->run_chunks;
        chunk.run_data += locate(lines->reduced + 1, lines->reduced_count - 1, chunk.run).offset;
    }
    chunk.start = number * launch->team * BATCH * (loads_vectors(launch, together) ? PACK : 1);
    return chunk;
}

/* Of a thread's element, given its number among all that the thread's batches have room for. Filler
 * before a run wins only if nothing beats it, and then so does the run's first element. */
DEVICE uint64_t position_of_place(const struct axes_launch *launch, int together, const char *line,
                                  unsigned rank, uint64_t number)
{
    enum { IN_VECTOR = VECTOR_WORDS * PACK };
    struct chunk chunk = chunk_of(launch, together, line, (uint32_t)(number / (BATCH * PACK)));
    unsigned place = number % (BATCH * PACK);
    uint64_t in_run = chunk.start + (place / PACK * launch->team + rank);
    if (loads_vectors(launch, together)) {
        unsigned skew = (uintptr_t)chunk.run_data % VECTOR_BYTES / DTYPE_BYTES;
        in_run = chunk.start +
                 ((place / IN_VECTOR * launch->team + rank) * IN_VECTOR + place % IN_VECTOR);
        in_run = max_u64(in_run, skew) - skew;
    }
    return chunk.run * launch->lines.reduced[0].extent + in_run;
}

/* The whole block calls this; `data` is NULL for a thread that has no line. Warps that share cache
 * lines keep in step. After its first two, a piece takes chunks from a counter: so the grid reads
 * one narrow, moving window, and its blocks end together. */
DEVICE void tally_piece(int together, bool in_pieces, const struct axes_launch *launch,
                        union tally *tallies, struct task task, const char *data, unsigned rank)
{
    __shared__ uint32_t claims[2]; /* in turn, which needs only one barrier a chunk */
    uint32_t next = task.piece + launch->pieces;
    unsigned turn = 0;
#pragma unroll 1
    for (uint32_t number = task.piece; number < launch->chunks; turn ^= 1) {
        if (data) {
            struct chunk chunk = chunk_of(launch, together, data, number);
            struct batch batch =
                loads_vectors(launch, together)
                    ? load_vectors(launch, chunk.run_data, chunk.start, rank)
                    : load_strided(launch, together > 1, chunk.run_data, chunk.start, rank);
            /* One claim for each chunk brings the counter round to zero again. */
            if (in_pieces && threadIdx.x == 0)
                claims[turn] = atomicInc(&launch->shelf->claims[task.bundle], launch->chunks - 1);
            add_batch(&launch->lines.query, tallies, together, batch,
                      (uint64_t)number * (BATCH * PACK), false);
        }
        if (in_pieces || launch->keeps_in_step)
            __syncthreads();
        number = in_pieces ? next : number + 1;
        if (in_pieces)
            next = 2 * launch->pieces + claims[turn];
    }
#pragma unroll
    for (int i = 0; WORK == FIND_BEST && data && i < together; i++)
        tallies[i].best.index =
            position_of_place(launch, together, data, rank, tallies[i].best.index);
}

/* The whole block calls this, and the first of each team gets its total. Teams that are seated
 * along their lines are powers of two. */
DEVICE void merge_team(const struct axes_launch *launch, unsigned rank, union tally *tally)
{
    __shared__ uint64_t passed[TALLY_WORDS][AXES_THREADS];
    const unsigned spacing = launch->side_by_side ? launch->abreast : 1;
#pragma unroll 1
    for (unsigned apart = 1; apart < launch->team; apart *= 2) {
        union tally other = {};
        bool takes = (rank & (2 * apart - 1)) == 0 && rank + apart < launch->team;
        if (!launch->side_by_side && apart < WARP_THREADS) {
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                other.words[i] = __shfl_down_sync(ALL_LANES, tally->words[i], apart);
        } else {
            /* Each thread passes its tally on just once, so its place is never written over. */
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                if ((rank & (2 * apart - 1)) == apart)
                    passed[i][threadIdx.x] = tally->words[i];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < tally_words(WORK); i++)
                if (takes)
                    other.words[i] = passed[i][threadIdx.x + apart * spacing];
        }
        if (takes)
            tally_merge(WORK, tally, &other);
    }
    if (launch->team > (launch->side_by_side ? 1 : WARP_THREADS))
        __syncthreads();
}

DEVICE uint64_t *shelf_place(const struct axes_launch *launch, uint64_t line, unsigned piece)
{
    return launch->shelf->tallies + (piece * launch->lines.count + line) * tally_words(WORK);
}

DEVICE void shelve_piece(const struct axes_launch *launch, uint64_t line, unsigned piece,
                         const union tally *tally)
{
#pragma unroll
    for (int i = 0; i < tally_words(WORK); i++)
        shelf_place(launch, line, piece)[i] = tally->words[i];
}

/* Every `apart`th piece from `first` up to `end`, whose tallies become the first's. */
struct group {
    unsigned first, end, apart;
};

DEVICE union tally collect_group(const struct axes_launch *launch, uint64_t line, unsigned rank,
                                 struct group group)
{
    union tally tally = {};
#pragma unroll 4
    for (unsigned piece = group.first + rank * group.apart; piece < group.end;
         piece += launch->team * group.apart) {
        union tally other = {};
#pragma unroll
        for (int i = 0; i < tally_words(WORK); i++)
            other.words[i] = from_shelf(shelf_place(launch, line, piece) + i);
        tally_merge(WORK, &tally, &other);
    }
    return tally;
}

/* A block merges its own tallies. If it is the last of a group of pieces to end, it then merges
 * theirs; and so on, up a tree, until one block has the whole bundle's. */
DEVICE unsigned finish_piece(int together, bool in_pieces, const struct axes_launch *launch,
                             union tally *tallies, struct task task, uint64_t line, bool exists,
                             unsigned rank)
{
    struct group group = {task.piece, 0, 0};
    unsigned span = 1;
    unsigned troubles = 0;
    for (int round = 0;; round++) {
        bool is_whole = !in_pieces || span >= launch->pieces;
#pragma unroll 1
        for (int i = 0; i < together; i++) {
            union tally tally = tallies[0];
#pragma unroll
            for (int j = 1; j < together; j++)
                tallies[j - 1] = tallies[j];
            if (exists && round != 0)
                tally = collect_group(launch, line + i, rank, group);
            merge_team(launch, rank, &tally);
            if (exists && rank == 0 && !is_whole)
                shelve_piece(launch, line + i, group.first, &tally);
            else if (exists && rank == 0)
                troubles |= write_answer(&launch->lines, line + i, tally);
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
    const struct lines *lines = &launch->lines;
    uint64_t line = (task.bundle * launch->abreast + seat.team) * together;
    bool exists = line < lines->count && seat.rank < launch->team;
    union tally tallies[PACK] = {};
    tally_piece(together, in_pieces, launch, tallies, task,
                exists ? lines->data + locate_line(lines, line).offset : NULL, seat.rank);
    report_troubles(
        launch, finish_piece(together, in_pieces, launch, tallies, task, line, exists, seat.rank));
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
        reduce_short_lines(QUAD << form, launch);
    else if (is_in_pieces(form))
        reduce_piece(together, true, launch, task_of(launch, blockIdx.x), take_seat(launch));
    else
        reduce_bundles(together, launch);
}

/* ---- The kernels, named for their form ----------------------------------------------------- */

#define KERNEL(name)                                                                               \
    extern "C" __global__ void __launch_bounds__(AXES_THREADS, RESIDENT_BLOCKS)                    \
        name(const IN_PLACE struct axes_launch launch)

KERNEL(up_to_4)
{
    reduce(UP_TO_4, &launch);
}

KERNEL(up_to_8)
{
    reduce(UP_TO_8, &launch);
}

KERNEL(up_to_16)
{
    reduce(UP_TO_16, &launch);
}

KERNEL(in_teams)
{
    reduce(IN_TEAMS, &launch);
}

KERNEL(in_pieces)
{
    reduce(IN_PIECES, &launch);
}

KERNEL(in_packs)
{
    reduce(IN_PACKS, &launch);
}

KERNEL(in_pack_pieces)
{
    reduce(IN_PACK_PIECES, &launch);
}
