/* Counting in the bit masks of compare_mark. */
#ifndef ANYN_JOBS_COMPARE_MARKS_H
#define ANYN_JOBS_COMPARE_MARKS_H

#include "core/shared.h"

/* How many are set from bit `from` up to, and not including, `to`. */
static inline uint64_t marks_count(const uint64_t *marks, uint64_t from, uint64_t to)
{
    uint64_t count = 0;
    while (from < to) {
        uint64_t bits = min_u64(to - from, 64 - from % 64);
        uint64_t word = marks[from / 64] >> from % 64 << (64 - bits);
        if (word != 0)
            count += bits == 1 ? 1 : __builtin_popcountll(word);
        from += bits;
    }
    return count;
}

/* Leaves one mark for each pixel, set if any of its samples' was. */
static inline void marks_to_pixels(uint64_t *marks, uint64_t pixels, uint64_t channels)
{
    for (uint64_t first = 0; channels > 1 && first < pixels; first += 64) {
        uint64_t end = min_u64(first + 64, pixels);
        uint64_t word = 0;
        if (marks_count(marks, first * channels, end * channels) != 0)
            for (uint64_t i = first; i < end; i++)
                word |= (uint64_t)(marks_count(marks, i * channels, (i + 1) * channels) != 0)
                        << i % 64;
        marks[first / 64] = word;
    }
}

#endif
