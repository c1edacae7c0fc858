/* The reductions along axes, for one size of element. docs/axes.md has the tour. */
#include "axes/gpu_batch.cuh"
#include "cuda/warp.cuh"

DEVICE unsigned write_answer(enum work work, const struct lines *lines, uint64_t slot,
                             const union tally *tally)
{
    struct answer answer = tally_answer(work, &lines->query, tally);
    unsigned bytes = lines->query.out_bytes;
    put_answer(lines->out, bytes, slot,
               answer.trouble == UNPROVEN ? unproven_mark(bytes) : answer.bits);
    return answer.trouble;
}

/* ---- Short lines: several to a thread ------------------------------------------------------ */

DEVICE void reduce_short_lines(enum work work, int depth, const struct axes_launch *launch)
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
        struct batch batch = load_aligned(launch, starts, depth, (int)lines->query.length);
#pragma unroll 1
        for (int i = 0; i < lines_each && line < lines->count; i++, line += AXES_THREADS) {
            union tally tally = {};
            add_batch(work, &lines->query, &tally, batch, depth, 0);
            troubles |= write_answer(work, lines, locate_line(lines, line).slot, &tally);
            drop_front(&batch, depth);
        }
    }
    report_troubles(launch, troubles);
}

/* ---- Longer lines: a team to each ---------------------------------------------------------- */

/* A thread's place in its block. */
struct seat {
    unsigned line, rank;
    unsigned spacing; /* between the threads of consecutive ranks */
};

DEVICE struct seat take_seat(const struct axes_launch *launch)
{
    unsigned log2_lines = LOG2_AXES_THREADS - launch->log2_team;
    struct seat across = {threadIdx.x % (1U << log2_lines), threadIdx.x >> log2_lines,
                          1U << log2_lines};
    struct seat along = {threadIdx.x >> launch->log2_team, threadIdx.x % (1U << launch->log2_team),
                         1};
    return launch->side_by_side ? across : along;
}

/* Where a place in a thread's batch is in the team's chunk. Loads go round the team in turn. */
DEVICE unsigned place_in_chunk(const struct axes_launch *launch, unsigned rank, unsigned place)
{
    if (launch->loading == BY_QUADS)
        return ((place / QUAD << launch->log2_team) + rank) * QUAD + place % QUAD;
    return (place << launch->log2_team) + rank;
}

struct chunk {
    uint64_t run, start; /* the number of its run, and its first position in that */
};

DEVICE struct chunk chunk_of(const struct axes_launch *launch, uint64_t number)
{
    uint64_t run = launch->lines.reduced_count > 1 ? number / launch->run_chunks : 0;
    struct chunk chunk = {run, (number - run * launch->run_chunks) * BATCH << launch->log2_team};
    return chunk;
}

/* `start` is the address of the thread's first element in the line. */
DEVICE struct batch load_chunk(const struct axes_launch *launch, const char *start, unsigned rank,
                               uint64_t number)
{
    const struct lines *lines = &launch->lines;
    struct chunk chunk = chunk_of(launch, number);
    if (lines->reduced_count > 1)
        start += locate(lines->reduced + 1, lines->reduced_count - 1, chunk.run).offset;
    start += (int64_t)chunk.start * lines->reduced[0].stride;
    unsigned log2_load = launch->loading == BY_QUADS ? 2 : 0;
    uint64_t left = lines->reduced[0].extent - chunk.start;
    unsigned whole = BATCH << launch->log2_team;
    if (left >= whole && launch->loading != BY_BYTES)
        return load_aligned(launch, &start, BATCH, BATCH);

    unsigned loads = (unsigned)min_u64(left, whole) >> log2_load;
    int present = (loads + (1U << launch->log2_team) - 1 - rank) >> launch->log2_team << log2_load;
    if (DTYPE_BYTES > 1 && launch->loading == BY_BYTES)
        return load_misaligned(launch, start, present);
    return load_aligned(launch, &start, BATCH, present);
}

/* Pieces take chunks in turn, so that the grid reads one narrow, moving window. */
DEVICE union tally tally_piece(enum work work, const struct axes_launch *launch, int64_t offset,
                               unsigned rank, unsigned piece)
{
    const struct lines *lines = &launch->lines;
    const char *start =
        lines->data + offset + (int64_t)place_in_chunk(launch, rank, 0) * lines->reduced[0].stride;
    union tally tally = {};
#pragma unroll 1
    for (uint64_t chunk = piece; chunk < launch->chunks; chunk += launch->pieces)
        add_batch(work, &lines->query, &tally, load_chunk(launch, start, rank, chunk), BATCH,
                  chunk * BATCH);
    if (work == FIND_BEST) {
        struct chunk chunk = chunk_of(launch, tally.best.index / BATCH);
        tally.best.index = chunk.run * lines->reduced[0].extent + chunk.start +
                           place_in_chunk(launch, rank, tally.best.index % BATCH);
    }
    return tally;
}

/* The whole block calls this, and the first of each team gets its total. */
DEVICE void merge_team(enum work work, const struct axes_launch *launch, struct seat seat,
                       union tally *tally)
{
    __shared__ uint64_t passed[TALLY_WORDS][AXES_THREADS];
#pragma unroll 1
    for (unsigned apart = seat.spacing; apart < seat.spacing << launch->log2_team; apart *= 2) {
        union tally other = {};
        if (apart < WARP_THREADS) {
#pragma unroll
            for (int i = 0; i < tally_words(work); i++)
                other.words[i] = __shfl_xor_sync(ALL_LANES, tally->words[i], apart);
        } else {
            __syncthreads();
#pragma unroll
            for (int i = 0; i < tally_words(work); i++)
                passed[i][threadIdx.x] = tally->words[i];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < tally_words(work); i++)
                other.words[i] = passed[i][threadIdx.x ^ apart];
        }
        tally_merge(work, tally, &other);
    }
}

DEVICE uint64_t *shelf_place(enum work work, const struct axes_launch *launch, uint64_t line,
                             unsigned piece)
{
    return launch->shelf + (piece * launch->lines.count + line) * tally_words(work);
}

DEVICE union tally collect_pieces(enum work work, const struct axes_launch *launch, uint64_t line,
                                  unsigned rank)
{
    union tally tally = {};
#pragma unroll 2
    for (unsigned piece = rank; piece < launch->pieces; piece += 1U << launch->log2_team) {
        union tally other = {};
#pragma unroll
        for (int i = 0; i < tally_words(work); i++)
            other.words[i] = from_shelf(shelf_place(work, launch, line, piece) + i);
        tally_merge(work, &tally, &other);
    }
    return tally;
}

DEVICE void reduce_lines(enum work work, const struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    struct seat seat = take_seat(launch);
    unsigned troubles = 0;
    for (uint64_t i = blockIdx.x; i < launch->bundles * launch->pieces; i += gridDim.x) {
        struct task task = task_of(launch, i);
        uint64_t line = (task.bundle << (LOG2_AXES_THREADS - launch->log2_team)) + seat.line;
        bool exists = line < lines->count;
        union tally tally = {};
        if (exists)
            tally =
                tally_piece(work, launch, locate_line(lines, line).offset, seat.rank, task.piece);
        merge_team(work, launch, seat, &tally);
        if (launch->pieces > 1) {
#pragma unroll
            for (int w = 0; w < tally_words(work); w++)
                if (exists && seat.rank == 0)
                    shelf_place(work, launch, line, task.piece)[w] = tally.words[w];
            if (!is_last_piece(launch, task))
                continue;
            if (exists)
                tally = collect_pieces(work, launch, line, seat.rank);
            merge_team(work, launch, seat, &tally);
        }
        if (exists && seat.rank == 0)
            troubles |= write_answer(work, lines, locate_line(lines, line).slot, &tally);
    }
    report_troubles(launch, troubles);
}

/* ---- The kernels, named for their work and their depth ------------------------------------- */

#define KERNEL(name)                                                                               \
    extern "C" __global__ void __launch_bounds__(AXES_THREADS, RESIDENT_BLOCKS)                    \
        name(const IN_PLACE struct axes_launch launch)

KERNEL(best_4)
{
    reduce_short_lines(FIND_BEST, 4, &launch);
}

KERNEL(best_8)
{
    reduce_short_lines(FIND_BEST, 8, &launch);
}

KERNEL(best)
{
    reduce_lines(FIND_BEST, &launch);
}

KERNEL(floats_4)
{
    reduce_short_lines(ADD_FLOATS, 4, &launch);
}

KERNEL(floats_8)
{
    reduce_short_lines(ADD_FLOATS, 8, &launch);
}

KERNEL(floats)
{
    reduce_lines(ADD_FLOATS, &launch);
}

KERNEL(integers)
{
    reduce_lines(ADD_INTEGERS, &launch);
}

KERNEL(squares)
{
    reduce_lines(ADD_SQUARES, &launch);
}
