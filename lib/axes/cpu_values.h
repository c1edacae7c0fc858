/* Reading a tile's blocks as f32 or f64, whatever its type. */
#ifndef ANYN_AXES_CPU_VALUES_H
#define ANYN_AXES_CPU_VALUES_H

#include "axes/cpu_blocks.h"
#include "axes/cpu_decode.h"

/* A block's rows fit this once they are decoded. */
union decoded {
    _Alignas(CACHE_LINE) float floats[BLOCK_ROWS][BLOCK_BYTES / sizeof(float)];
    double doubles[BLOCK_ROWS][BLOCK_BYTES / sizeof(double)];
};

struct reader {
    struct padded_steps padded;
    union decoded decoded;
};

static inline void decode_rows(const void **rows, union decoded *to, anyn_dtype dtype, size_t lanes,
                               uint64_t *skipped)
{
    for (int i = 0; i < BLOCK_ROWS; i++) {
        if (has_narrow_values(dtype))
            rows[i] = float_row(to->floats[i], dtype, rows[i], lanes, skipped);
        else
            rows[i] = double_row(to->doubles[i], rows[i], lanes, skipped);
    }
}

SHARED struct walk start_walk(bool is_narrow, const struct query *query)
{
    size_t most = BLOCK_BYTES / (is_narrow ? sizeof(float) : sizeof(double));
    return (struct walk){size_of(query->dtype), FLOAT_STEP, most, true, 0, 0};
}

/* A block of f32 if the values are narrow, or else of f64. */
SHARED bool next_values(bool is_narrow, struct block *block, struct walk *walk,
                        struct reader *reader, const struct query *query, const struct tile *tile,
                        uint64_t *skipped)
{
    if (!next_block(block, walk, tile, &reader->padded))
        return false;
    if (query->dtype == (is_narrow ? ANYN_F32 : ANYN_F64) && !query->skip_nan)
        return true;
    const void *rows[BLOCK_ROWS];
    memcpy(rows, block->rows, sizeof rows);
    decode_rows(rows, &reader->decoded, query->dtype, block->lanes,
                query->skip_nan ? skipped + block->lane : NULL);
    memcpy(block->rows, rows, sizeof rows);
    return true;
}

SHARED double value_at(bool is_narrow, struct block block, int row, size_t lane)
{
    return is_narrow ? ((const loose_f32 *)block.rows[row])[lane]
                     : ((const loose_f64 *)block.rows[row])[lane];
}

/* From f32, a step's values come in one cache line; from f64, in two. */
SHARED void fetch_step(bool is_narrow, const struct block *block, size_t offset)
{
    fetch_ahead(block, offset);
    if (!is_narrow)
        fetch_ahead(block, offset + CACHE_LINE);
}

#endif
