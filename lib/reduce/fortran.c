/* Indices for arrays stored in Fortran order.
 *
 * A chunk is reduced in storage order at full speed, which finds each figure's value and the first
 * place where it is stored. Among the elements that tie, the lowest logical index has the lowest
 * coordinate on axis 0; among those, the lowest on axis 1; and so on. Each step looks at a strided
 * subset of the step before, so the whole search reads the chunk less than twice. */
#include "reduce/backends.h"
#include "reduce/ties.h"

/* Elements still in the running: `count` of them, `stride` apart. `position` is the first one's
 * storage position in the array that the remaining axes form. */
struct candidates {
    const char *data;
    uint64_t count, stride, position;
};

/* Steps from `start` over the words that hold no tie, testing all of a word's elements at once. */
SHARED uint64_t skip_misses(anyn_dtype dtype, const char *data, uint64_t start, uint64_t end,
                            struct ties ties)
{
    enum { RUN_WORDS = 16 };
    uint64_t run = RUN_WORDS * sizeof(uint64_t) / size_of(dtype);
    uint64_t ones = UINT64_MAX / all_bits(dtype);
    uint64_t tops = ones * sign_bit(dtype);
    for (; start + run <= end; start += run) {
        uint64_t found = 0;
        for (int i = 0; i < RUN_WORDS; i++) {
            uint64_t word = element_at(ANYN_U64, data + start * size_of(dtype), i);
            uint64_t unlike = (word & ones * ties.mask) ^ ones * ties.low;
            found |= (unlike - ones) & ~unlike;
        }
        if (found & tops)
            break;
    }
    return start;
}

/* The first candidate that ties at the lowest coordinate of an axis. Candidate 0 ties. */
SHARED uint64_t earliest_tie(anyn_dtype dtype, struct candidates left, uint64_t extent,
                             struct ties ties)
{
    uint64_t best = 0;
    uint64_t best_coordinate = left.position % extent;
    for (uint64_t line = extent - best_coordinate; best_coordinate != 0 && line < left.count;
         line += extent) {
        uint64_t end = min_u64(line + best_coordinate, left.count);
        bool dense = left.stride == 1 && ties.width == 0;
        for (uint64_t i = dense ? skip_misses(dtype, left.data, line, end, ties) : line; i < end;
             i++) {
            uint64_t bits = element_at(dtype, left.data, i * left.stride) & ties.mask;
            if (bits - ties.low <= ties.width) {
                best = i;
                best_coordinate = i - line;
                break;
            }
        }
    }
    return best;
}

/* Gives each size a loop with a load of its own. */
static uint64_t earliest_tie_by_size(int size, struct candidates left, uint64_t extent,
                                     struct ties ties)
{
    switch (size) {
    case 1: return earliest_tie(ANYN_U8, left, extent, ties);
    case 2: return earliest_tie(ANYN_U16, left, extent, ties);
    case 4: return earliest_tie(ANYN_U32, left, extent, ties);
    default: return earliest_tie(ANYN_U64, left, extent, ties);
    }
}

/* `stored` is the storage position of the chunk's first element that ties. */
static uint64_t logical_index(const struct partial *chunk, const char *data, uint64_t first,
                              uint64_t stored, const uint64_t *shape, int axes)
{
    anyn_dtype dtype = chunk->question.dtype;
    int size = size_of(dtype);
    uint64_t passed = stored - first;
    struct candidates left = {data + passed * size, chunk->count - passed, 1, stored};
    struct ties ties = ties_with(dtype, element_at(dtype, left.data, 0));
    uint64_t index = 0;
    for (int axis = 0; axis < axes; axis++) {
        uint64_t extent = shape[axis];
        uint64_t best = earliest_tie_by_size(size, left, extent, ties);
        index = index * extent + (left.position + best) % extent;
        left = (struct candidates){left.data + best * left.stride * size,
                                   divide_up(left.count - best, extent), left.stride * extent,
                                   (left.position + best) / extent};
    }
    return index;
}

void reorder_fortran(struct partial *chunk, const struct partial *whole, const void *data,
                     uint64_t first, const uint64_t *shape, int axes)
{
    struct question question = chunk->question;
    if (chunk->first_nan != ANYN_NO_INDEX && (question.figures & (NEEDS_INDEX | ANYN_NONFINITE)))
        chunk->first_nan = logical_index(chunk, data, first, chunk->first_nan, shape, axes);
    for (int side = LOW; side < SIDES; side++) {
        struct extreme *best = &chunk->extremes[side];
        if ((question.figures & (side == LOW ? ANYN_ARGMIN : ANYN_ARGMAX)) &&
            best->index != ANYN_NO_INDEX &&
            tie_key(question.dtype, best->key) >=
                tie_key(question.dtype, whole->extremes[side].key))
            best->index = logical_index(chunk, data, first, best->index, shape, axes);
    }
}
