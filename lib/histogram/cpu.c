/* The CPU's histogram. It finds a block's slots in vectors, and then counts them one by one. */
#include "cpu/prefetch.h"
#include "histogram/backends.h"

enum { BLOCK_LENGTH = 256 };

/* Reading through these lets the loads be vectorised. */
typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));

SHARED uint64_t load(anyn_dtype dtype, const char *data, size_t i)
{
    return size_of(dtype) == 2   ? ((const loose_u16 *)data)[i]
           : size_of(dtype) == 4 ? ((const loose_u32 *)data)[i]
                                 : ((const loose_u64 *)data)[i];
}

/* The whole block takes each step of a search together, so that no load waits for another. */
SHARED void find_slots(anyn_dtype dtype, uint32_t *restrict slots, struct binning binning,
                       const char *data, size_t length)
{
    if (binning.has_line) {
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            slots[i] = slot_by_line(dtype, &binning, binning.lasts, load(dtype, data, i));
        return;
    }
    memset(slots, 0, length * sizeof *slots);
    for (uint32_t left = binning.bins + 1; left > 1; left -= left / 2) {
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            slots[i] = search_step(dtype, binning.lasts, slots[i], left / 2,
                                   rank_of(dtype, &binning, load(dtype, data, i)));
    }
}

static void find_slots_by_type(uint32_t *restrict slots, const struct binning *binning,
                               const char *data, size_t length)
{
    switch (binning->dtype) {
    case ANYN_U16: find_slots(ANYN_U16, slots, *binning, data, length); break;
    case ANYN_U32: find_slots(ANYN_U32, slots, *binning, data, length); break;
    case ANYN_U64: find_slots(ANYN_U64, slots, *binning, data, length); break;
    case ANYN_F16: find_slots(ANYN_F16, slots, *binning, data, length); break;
    case ANYN_BF16: find_slots(ANYN_BF16, slots, *binning, data, length); break;
    case ANYN_F32: find_slots(ANYN_F32, slots, *binning, data, length); break;
    case ANYN_F64: find_slots(ANYN_F64, slots, *binning, data, length); break;
    default:
        for (size_t i = 0; i < length; i++)
            slots[i] = (uint8_t)data[i];
    }
}

histogram_kernel VARIANT;
void VARIANT(struct counters counters, const struct binning *binning, const char *data,
             uint64_t count)
{
    _Alignas(CACHE_LINE) uint32_t slots[BLOCK_LENGTH];
    size_t size = size_of(binning->dtype);
    uint32_t copy_mask = (1U << counters.copy_bits) - 1;
    for (uint64_t done = 0; done < count; done += BLOCK_LENGTH) {
        const char *block = data + done * size;
        uint32_t length = min_u64(count - done, BLOCK_LENGTH);
        find_slots_by_type(slots, binning, block, length);
        for (size_t line = 0; line < length * size; line += CACHE_LINE)
            prefetch((uintptr_t)block + 2 * size * BLOCK_LENGTH + line);
        for (uint32_t i = 0; i < length; i++)
            slots[i] = slots[i] << counters.copy_bits | (i & copy_mask);
#pragma GCC unroll 8
        for (size_t i = 0; i < length; i++)
            counters.counts[slots[i]]++;
    }
}
