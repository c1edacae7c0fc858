/* The CPU's histogram. It finds a block's slots in vectors, and then counts them one by one. */
#include "cpu/loose.h"
#include "cpu/prefetch.h"
#include "histogram/backends.h"

enum { BLOCK_LENGTH = 256 };

/* A place on the line is in the bin of its whole part or in the next, and its fraction tells which,
 * unless that lies from `low` to `high`. So few do that most blocks need not look up any edge. */
struct doubt {
    float low, high;
};

SHARED float place_of_rank(anyn_dtype dtype, const struct binning *binning, uint64_t rank)
{
    return place_on_line(dtype, binning,
                         bits_of_key(dtype, (binning->lowest + rank) & all_bits(dtype)));
}

SHARED struct doubt doubt_of(anyn_dtype dtype, const struct binning *binning)
{
    struct doubt doubt = {1, 0};
    uint64_t first = 0;
    for (uint32_t bin = 0; bin < binning->bins; bin++) {
        uint64_t last =
            element_at(rank_bytes(dtype) == 8 ? ANYN_U64 : ANYN_U32, binning->lasts, bin);
        if (first > last)
            continue;
        float low = place_of_rank(dtype, binning, first) - ((float)bin - 1);
        float high = place_of_rank(dtype, binning, last) - (float)bin;
        doubt.low = low < doubt.low ? low : doubt.low;
        doubt.high = high > doubt.high ? high : doubt.high;
        first = last + 1;
    }
    return doubt;
}

/* Returns false if any is in doubt. */
SHARED bool place_slots(anyn_dtype dtype, uint32_t *restrict slots, struct binning binning,
                        struct doubt doubt, const char *data, size_t length)
{
    uint32_t doubts = 0;
    for (size_t i = 0; i < length; i++) {
        uint64_t bits = load_loose(data, i, size_of(dtype));
        float place = place_on_line(dtype, &binning, bits);
        float fraction = place - (float)(int)place;
        doubts |= (fraction >= doubt.low) & (fraction <= doubt.high);
        slots[i] = choose(is_outside(dtype, &binning, rank_of(dtype, &binning, bits)), binning.bins,
                          (int)place + (fraction > doubt.high));
    }
    return doubts == 0;
}

/* The whole block takes each step of a search together, so that no load waits for another. */
SHARED void look_up_slots(anyn_dtype dtype, uint32_t *restrict slots, struct binning binning,
                          const char *data, size_t length)
{
    if (binning.has_line) {
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            slots[i] =
                slot_by_line(dtype, &binning, binning.lasts, load_loose(data, i, size_of(dtype)));
        return;
    }
    memset(slots, 0, length * sizeof *slots);
    for (uint32_t left = binning.bins + 1; left > 1; left -= left / 2) {
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            slots[i] = search_step(dtype, binning.lasts, slots[i], left / 2,
                                   rank_of(dtype, &binning, load_loose(data, i, size_of(dtype))));
    }
}

/* Sorted or constant data, and that which is all outside, fills most blocks with one slot. */
static bool are_alike(const uint32_t *slots, uint32_t length)
{
    uint32_t differences = 0;
    if (slots[0] != slots[length - 1])
        return false;
    for (uint32_t i = 0; i < length; i++)
        differences |= slots[i] ^ slots[0];
    return differences == 0;
}

/* A CPU that has seen counters collide may make each later load wait for the address of every
 * earlier store. Reading a group's slots before any is counted then costs it one wait, not eight.
 */
static void count_slots(struct counters counters, uint32_t *slots, uint32_t length, uintptr_t ahead,
                        size_t size)
{
    enum { GROUP = 8 };
    uint32_t copy_mask = (1U << counters.copy_bits) - 1;
    for (uint32_t i = 0; i < length; i++)
        slots[i] = slots[i] << counters.copy_bits | (i & copy_mask);
    size_t done = 0;
    for (; done + GROUP <= length; done += GROUP) {
        uint32_t group[GROUP];
        prefetch(ahead + done * size);
        for (int i = 0; i < GROUP; i++)
            group[i] = ((volatile uint32_t *)slots)[done + i];
        for (int i = 0; i < GROUP; i++)
            counters.counts[group[i]]++;
    }
    for (; done < length; done++)
        counters.counts[slots[done]]++;
}

SHARED void count_elements(anyn_dtype dtype, struct counters counters,
                           const struct binning *binning, const char *data, uint64_t count)
{
    enum { ELEMENTS_WORTH_A_BIN = 16 }; /* to pay for finding the doubt */
    _Alignas(CACHE_LINE) uint32_t slots[BLOCK_LENGTH];
    bool may_place =
        dtype != ANYN_U8 && binning->has_line && count / ELEMENTS_WORTH_A_BIN > binning->bins;
    struct doubt doubt = may_place ? doubt_of(dtype, binning) : (struct doubt){0, 1};
    for (uint64_t done = 0; done < count; done += BLOCK_LENGTH) {
        const char *block = data + done * size_of(dtype);
        uint32_t length = min_u64(count - done, BLOCK_LENGTH);
        if (dtype == ANYN_U8)
            for (size_t i = 0; i < length; i++)
                slots[i] = (uint8_t)block[i];
        else if (!may_place || !place_slots(dtype, slots, *binning, doubt, block, length))
            look_up_slots(dtype, slots, *binning, block, length);
        uintptr_t ahead = (uintptr_t)block + prefetch_distance();
        if (are_alike(slots, length)) {
            counters.counts[(size_t)slots[0] << counters.copy_bits] += length;
            for (size_t line = 0; line < BLOCK_LENGTH * (size_t)size_of(dtype); line += CACHE_LINE)
                prefetch(ahead + line);
        } else {
            count_slots(counters, slots, length, ahead, size_of(dtype));
        }
    }
}

histogram_kernel VARIANT;
void VARIANT(struct counters counters, const struct binning *binning, const char *data,
             uint64_t count)
{
    switch (binning->dtype) {
    case ANYN_U16: count_elements(ANYN_U16, counters, binning, data, count); break;
    case ANYN_U32: count_elements(ANYN_U32, counters, binning, data, count); break;
    case ANYN_U64: count_elements(ANYN_U64, counters, binning, data, count); break;
    case ANYN_F16: count_elements(ANYN_F16, counters, binning, data, count); break;
    case ANYN_BF16: count_elements(ANYN_BF16, counters, binning, data, count); break;
    case ANYN_F32: count_elements(ANYN_F32, counters, binning, data, count); break;
    case ANYN_F64: count_elements(ANYN_F64, counters, binning, data, count); break;
    default: count_elements(ANYN_U8, counters, binning, data, count);
    }
}
