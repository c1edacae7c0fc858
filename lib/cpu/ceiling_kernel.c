#include "cpu/ceiling.h"
#include "cpu/prefetch.h"

read_kernel VARIANT;
uint8_t VARIANT(const uint8_t *data, size_t bytes)
{
    uint8_t lanes[CACHE_LINE] = {0};
    uintptr_t ahead = (uintptr_t)data + prefetch_distance();
    size_t done = 0;
    for (; bytes - done >= CACHE_LINE; done += CACHE_LINE) {
        prefetch(ahead + done);
#pragma omp simd
        for (size_t lane = 0; lane < CACHE_LINE; lane++)
            lanes[lane] ^= data[done + lane];
    }
    uint8_t checksum = 0;
    for (size_t lane = 0; lane < CACHE_LINE; lane++)
        checksum ^= lanes[lane];
    for (; done < bytes; done++)
        checksum ^= data[done];
    return checksum;
}
