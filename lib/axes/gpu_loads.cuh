/* Loading a thread's batch of words into registers. */
#ifndef ANYN_AXES_GPU_LOADS_CUH
#define ANYN_AXES_GPU_LOADS_CUH

#include "axes/gpu_tasks.cuh"
#include "cpu/element.h"
#include "cuda/tiles.h"
#include "cuda/walk.cuh"
#include "cuda/words.cuh"

enum {
    BATCH = BATCH_BYTES / sizeof(word),
    PACK = WORD_ELEMENTS,
    VECTOR_WORDS = VECTOR_BYTES / sizeof(word)
};

/* What was not loaded is filler. */
struct batch {
    word words[BATCH];
    int present;     /* a multiple of QUAD, past which there is only filler */
    bool is_packed;  /* or else only the lowest element of each word counts */
    unsigned absent; /* a bit for each word of 8 bytes that is filler */
    word centre;     /* see gpu_centres.cuh */
};

/* For a loop that is unrolled, so that a short batch costs less. */
DEVICE bool has_word(const struct batch *batch, int i)
{
    return i == 0 || i % QUAD != 0 || i < batch->present;
}

/* Registers have no index, so a loop that is not unrolled works at the front and moves the rest. */
DEVICE void drop_front(struct batch *batch, int count)
{
#pragma unroll
    for (int i = 0; i < BATCH - count; i++)
        batch->words[i] = batch->words[i + count];
}

/* Of whose quads, `apart` from each other, only those that start below `left` are present. */
DEVICE struct batch filler_batch(const struct axes_launch *launch, bool is_packed, int apart,
                                 int left)
{
    struct batch batch = {{}, QUAD, is_packed};
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        batch.words[i] = (word)launch->filler;
#pragma unroll
    for (int quad = 1; quad < BATCH / QUAD; quad++)
        batch.present += quad * apart < left ? QUAD : 0;
    return batch;
}

DEVICE void load_vector(void *to, const char *from)
{
    uint4 loaded = __ldg((const uint4 *)from);
    memcpy(to, &loaded, sizeof loaded);
}

/* ---- Short lines, with `depth` words for each ---------------------------------------------- */

DEVICE void load_quad(word *to, const char *from)
{
    enum { QUAD_BYTES = QUAD * DTYPE_BYTES };
    element quad[QUAD];
    if (QUAD_BYTES == 4) {
        uint32_t loaded = __ldg((const uint32_t *)from);
        memcpy(quad, &loaded, sizeof loaded);
    } else if (QUAD_BYTES == 8) {
        uint2 loaded = __ldg((const uint2 *)from);
        memcpy(quad, &loaded, sizeof loaded);
    }
#pragma unroll
    for (int i = 0; i < QUAD_BYTES / VECTOR_BYTES; i++)
        load_vector((char *)quad + VECTOR_BYTES * i, from + VECTOR_BYTES * i);
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        to[i] = quad[i];
}

/* Of `count` lines from `first`, a thread has those a block apart. Past the last, it has that. */
DEVICE struct batch load_short_lines(const struct axes_launch *launch, int least_depth, int depth,
                                     uint64_t first, unsigned count)
{
    const struct lines *lines = &launch->lines;
    const int positions = (int)lines->positions;
    const char *starts[BATCH / QUAD];
#pragma unroll
    for (int i = 0; i < BATCH / least_depth; i++) {
        unsigned line = min(threadIdx.x + i * AXES_THREADS, count - 1);
        starts[i] = i != 0 && depth != least_depth
                        ? starts[0] + least_depth * launch->step
                        : lines->data + locate_line(lines, first + line).offset;
    }
    struct batch batch = filler_batch(launch, false, QUAD, least_depth == QUAD ? QUAD : positions);
    batch.absent = UINT32_MAX << positions;
    const char *from = NULL;
    if (launch->loading == BY_QUADS) {
#pragma unroll
        for (int i = 0; i < BATCH; i += QUAD)
            if (i % least_depth == 0 || (i & (depth - 1)) < positions)
                load_quad(batch.words + i, starts[i / least_depth] + i % least_depth * DTYPE_BYTES);
    } else {
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            from = i % least_depth == 0 ? starts[i / least_depth] : from + launch->step;
            if (i % least_depth == 0 || (i & (depth - 1)) < positions)
                batch.words[i] = __ldg((const element *)from);
        }
    }
    return batch;
}

/* ---- A chunk of a run, from position `start`. Loads go round the team in turn -------------- */

DEVICE word load_word(bool is_packed, const char *from)
{
    return is_packed ? __ldg((const word *)from) : __ldg((const element *)from);
}

/* Each pack is cut from the two aligned words that it lies in. Every fourth lies alike. */
DEVICE void load_skewed_packs(struct batch *batch, const struct axes_launch *launch,
                              const char *first, int left)
{
#pragma unroll
    for (int phase = 0; phase < 4; phase++, first += launch->step) {
        const uint32_t *from = (const uint32_t *)((uintptr_t)first & ~(uintptr_t)3);
#pragma unroll
        for (int i = phase; i < BATCH; i += 4, from += launch->step) {
            uint32_t low = (uint32_t)launch->filler;
            uint32_t high = low;
            if (i * (int)launch->team < left) {
                low = __ldg(from);
                high = __ldg(from + 1);
            }
            batch->words[i] = __funnelshift_r(low, high, 8 * (uint32_t)(uintptr_t)first);
        }
    }
}

DEVICE bool has_room_around(const struct axes_launch *launch, const char *pack)
{
    return pack >= launch->begin + sizeof(word) && pack + 2 * sizeof(word) <= launch->end;
}

/* Of one line, or of a pack of `lines`. The next chunk will be so many `ahead`. */
DEVICE struct batch load_strided(const struct axes_launch *launch, bool is_packed, int lines,
                                 const char *run, uint32_t start, int rank, uint32_t ahead)
{
    const struct line_axis *axis = &launch->lines.reduced[0];
    const int team = launch->team;
    const bool is_aligned = launch->loading == BY_ELEMENTS ||
                            (is_packed ? !has_skewed_packs(WORK, DTYPE_BYTES) : DTYPE_BYTES == 1);
    const char *from = run + (int64_t)(start + rank) * axis->stride;
    const uint32_t rest = (uint32_t)axis->extent - start;
    /* Between them, a warp's threads touch each half of each cache line that it will load. */
    const uint32_t fetched = ahead * BATCH + threadIdx.x % BATCH;
    if (is_packed && launch->prefetches_chunks && fetched * team + rank < rest)
        prefetch_line((uint64_t)(from + fetched * launch->step));
    if (rest >= BATCH * launch->team && is_aligned) {
        struct batch batch = {{}, BATCH, is_packed};
#pragma unroll
        for (int i = 0; i < BATCH; i++, from += launch->step)
            batch.words[i] = load_word(is_packed, from);
        return batch;
    }

    const int rows = (int)min(rest, BATCH * launch->team);
    const int left = rows - rank;
    struct batch batch = filler_batch(launch, is_packed, QUAD * team, left);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        batch.absent |= (i * team >= left) << i;
    if (is_aligned) {
#pragma unroll
        for (int i = 0; i < BATCH; i++, from += launch->step)
            if (i * team < left)
                batch.words[i] = load_word(is_packed, from);
    } else if (is_packed && has_room_around(launch, from) &&
               has_room_around(launch, from + (left - 1) * axis->stride)) {
        load_skewed_packs(&batch, launch, from, left);
    } else {
#pragma unroll 1
        for (int i = 0; i < BATCH; i++, from += launch->step) {
            drop_front(&batch, 1);
            batch.words[BATCH - 1] =
                (word)(i * team < left ? load_by_bytes(from, lines * DTYPE_BYTES) : launch->filler);
        }
    }
    return batch;
}

/* The first `bytes` of a word, which may be any number, from `chosen` and the rest from `other`. */
DEVICE word splice(int bytes, word chosen, word other)
{
    if (PACK == 1)
        return bytes > 0 ? chosen : other;
    word mask = __funnelshift_lc(UINT32_MAX, 0, max(8 * bytes, 0));
    return (chosen & mask) | (other & ~mask);
}

/* From a thread's first byte in a chunk to one of its words. */
DEVICE int word_offset(int step, int i)
{
    return i / VECTOR_WORDS * step + i % VECTOR_WORDS * (int)sizeof(word);
}

/* The elements of the vector at `offset` that lie from `before` up to `left`, and zeros. */
DEVICE void load_within(word *to, const char *from, int offset, int before, int left)
{
#pragma unroll
    for (int i = 0; i < VECTOR_WORDS; i++) {
        to[i] = 0;
#pragma unroll
        for (int j = 0; j < PACK; j++, offset += DTYPE_BYTES)
            if (offset >= before && offset < left)
                to[i] |= load_word(false, from + offset) << j * ELEMENT_BITS;
    }
}

/* Vectors are aligned, so the first and last of a run may hold what is not its own. That becomes
 * filler; and if it lies outside the array, it is not even read. */
DEVICE struct batch load_vectors(const struct axes_launch *launch, const char *run, uint32_t start,
                                 int rank)
{
    const int step = (int)launch->step;
    const int chunk_bytes = BATCH / VECTOR_WORDS * step;
    const uint64_t extent = launch->lines.reduced[0].extent;
    const int skew = (uintptr_t)run % VECTOR_BYTES;
    const int rest = min((int)((uint32_t)extent - start), chunk_bytes / DTYPE_BYTES) * DTYPE_BYTES;
    const char *from = run + (uint64_t)start * DTYPE_BYTES + (rank * VECTOR_BYTES - skew);
    if (rest == chunk_bytes && (start != 0 || !launch->is_ragged)) {
        struct batch batch = {{}, BATCH, true};
#pragma unroll
        for (int i = 0; i < BATCH; i += VECTOR_WORDS, from += step)
            load_vector(batch.words + i, from);
        return batch;
    }

    int before = start == 0 && rank == 0 ? skew : 0;
    int left = rest + skew - rank * VECTOR_BYTES;
    struct batch batch = filler_batch(launch, true, word_offset(step, QUAD), left);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        batch.absent |= (word_offset(step, i) < before || word_offset(step, i) >= left) << i;
    if (launch->is_ragged &&
        (run - skew < launch->begin || run + extent * DTYPE_BYTES + VECTOR_BYTES > launch->end)) {
#pragma unroll 1
        for (int vector = 0; vector < BATCH / VECTOR_WORDS; vector++) {
            drop_front(&batch, VECTOR_WORDS);
            load_within(batch.words + BATCH - VECTOR_WORDS, from, vector * step, before, left);
        }
    } else {
#pragma unroll
        for (int i = 0; i < BATCH; i += VECTOR_WORDS)
            if (word_offset(step, i) < left)
                load_vector(batch.words + i, from + word_offset(step, i));
    }
    if (launch->is_ragged) {
#pragma unroll
        for (int i = 0; i < VECTOR_WORDS; i++)
            batch.words[i] = splice(before - word_offset(step, i), launch->filler, batch.words[i]);
#pragma unroll
        for (int i = 0; i < BATCH && has_word(&batch, i); i++)
            batch.words[i] = splice(left - word_offset(step, i), batch.words[i], launch->filler);
    }
    return batch;
}

#endif
