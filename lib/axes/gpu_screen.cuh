/* What one thread can do for a line, before a block's exact accumulators are spent on it. */
#ifndef ANYN_AXES_GPU_SCREEN_CUH
#define ANYN_AXES_GPU_SCREEN_CUH

#include "axes/centre.h"
#include "axes/gpu_tasks.cuh"

DEVICE uint64_t load_sized(const void *data, unsigned size, uint64_t index)
{
    return size == 4   ? ((const uint32_t *)data)[index]
           : size == 8 ? ((const uint64_t *)data)[index]
           : size == 2 ? ((const uint16_t *)data)[index]
                       : ((const uint8_t *)data)[index];
}

/* For any layout. */
DEVICE uint64_t load_at(const struct axes_launch *launch, const char *line, uint64_t position)
{
    const unsigned size = size_of(launch->lines.query.dtype);
    const char *from = line + locate_position(&launch->lines, position);
    return launch->loading == BY_BYTES ? load_by_bytes(from, size) : load_sized(from, size, 0);
}

DEVICE bool is_marked(const struct lines *lines, struct spot spot)
{
    const unsigned bytes = lines->query.out_bytes;
    return load_sized(lines->out, bytes, spot.slot) == unproven_mark(bytes);
}

DEVICE void add_centred(const struct query *query, union tally *tally, uint64_t *centre,
                        uint64_t bits)
{
    tally->real.skipped += is_skipped(query->dtype, query->skip_nan, bits);
    add_deviation(&tally->real.sum, &tally->real.squares,
                  next_deviation(query->dtype, query->skip_nan, centre, bits));
}

/* Whole batches, where the line is aligned and on one axis, and then single elements. */
DEVICE union tally centred_tally(const struct axes_launch *launch, const char *line)
{
    enum { LOADS = BATCH_BYTES / sizeof(uint64_t) };
    const struct lines *lines = &launch->lines;
    const bool is_usual = lines->reduced_count == 1 && launch->loading != BY_BYTES;
    union tally tally = {};
    uint64_t centre = load_at(launch, line, 0);
    uint64_t at = 0;
    for (const char *from = line; is_usual && at + LOADS <= lines->positions; at += LOADS) {
        uint64_t batch[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++, from += lines->reduced[0].stride)
            batch[i] = __ldg((const uint64_t *)from);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            add_centred(&lines->query, &tally, &centre, batch[i]);
    }
    ROLLED
    for (; at < lines->positions; at++)
        add_centred(&lines->query, &tally, &centre, load_at(launch, line, at));
    return tally;
}

/* Answers a marked line if a tally about its centre can. */
DEVICE bool stays_marked(const struct axes_launch *launch, uint64_t line)
{
    const struct lines *lines = &launch->lines;
    const struct spot spot = locate_line(lines, min_u64(line, lines->count - 1));
    if (line >= lines->count || !is_marked(lines, spot))
        return false;
    if (!can_be_centred(&lines->query))
        return true;
    union tally tally = centred_tally(launch, lines->data + spot.offset);
    if (lines->repeats > 1)
        tally_repeat(ADD_SQUARES, lines, &tally);
    struct answer answer = tally_answer(ADD_SQUARES, &lines->query, &tally);
    if (answer.trouble == 0)
        put_answer(lines->out, lines->query.out_bytes, spot.slot, answer.bits);
    return answer.trouble != 0;
}

#endif
