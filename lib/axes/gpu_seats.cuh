/* Which lines a thread of a team has, and which of their elements. */
#ifndef ANYN_AXES_GPU_SEATS_CUH
#define ANYN_AXES_GPU_SEATS_CUH

#include "axes/gpu_loads.cuh"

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

/* A team's lines. The last pack of a row may have fewer than its word has room for. */
struct pack {
    struct spot spot;
    int lines;
};

DEVICE struct pack locate_pack(const struct axes_launch *launch, int together, uint64_t number)
{
    const struct lines *lines = &launch->lines;
    if (together == 1)
        return {locate_line(lines, number), 1};
    const struct line_axis *axis = &lines->kept[0];
    uint64_t row = lines->kept_count > 1 ? quotient_of(number, launch->across) : 0;
    uint64_t first = (number - row * launch->across) * PACK;
    struct spot spot = {};
    if (lines->kept_count > 1)
        spot = locate(axis + 1, lines->kept_count - 1, row);
    return {{spot.offset + (int64_t)first * DTYPE_BYTES, spot.slot + first * axis->step},
            (int)min_u64(PACK, axis->extent - first)};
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
        chunk.run = (uint32_t)quotient_of(number, launch->run_chunks);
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

#endif
