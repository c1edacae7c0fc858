#include "core/shared.h"
#include "cpu/ceiling.h"
#include "cpu/prefetch.h"

enum { STRETCH_BYTES = 2 * PAGE_BYTES };

read_kernel VARIANT;
uint8_t VARIANT(const uint8_t *data, size_t bytes, unsigned pages)
{
    uint8_t lanes[CACHE_LINE] = {0};
    size_t done = 0;
    while (bytes - done >= CACHE_LINE) {
        size_t lines = min_u64(bytes - done, STRETCH_BYTES) / CACHE_LINE;
        struct hints hints = hints_after(data, done, pages);
#pragma GCC unroll 4
        for (size_t line = 0; line < lines; line++, done += CACHE_LINE) {
            give_hint(hints, line);
#pragma omp simd
            for (size_t lane = 0; lane < CACHE_LINE; lane++)
                lanes[lane] ^= data[done + lane];
        }
    }
    uint8_t checksum = 0;
    for (size_t lane = 0; lane < CACHE_LINE; lane++)
        checksum ^= lanes[lane];
    for (; done < bytes; done++)
        checksum ^= data[done];
    return checksum;
}
