/* How a job that runs at the speed of memory is divided among threads. */
#ifndef ANYN_CPU_SHARES_H
#define ANYN_CPU_SHARES_H

#include "cpu/threads.h"

enum {
    /* Several microseconds of work, which is what it takes to bring in another thread. */
    BYTES_WORTH_A_THREAD = 256 << 10,
    /* Threads take pieces as they go, so that one that is slow or late holds nobody up. Each piece
     * starts with the prefetchers cold, so they are as large as that allows. */
    PIECES_PER_THREAD = 8,
    SMALLEST_PIECE = 64 << 10,
    LARGEST_PIECE = 4 << 20
};

struct shares {
    unsigned threads;
    uint64_t piece_bytes; /* a power of two */
};

/* `most_threads` may be 0 for all. */
static inline struct shares share_out(uint64_t bytes, unsigned most_threads)
{
    struct shares shares = {1, LARGEST_PIECE};
    if (bytes >= 2 * BYTES_WORTH_A_THREAD)
        shares.threads = threads_for(bytes / BYTES_WORTH_A_THREAD, most_threads);
    while (shares.threads > 1 && shares.piece_bytes > SMALLEST_PIECE &&
           shares.piece_bytes * PIECES_PER_THREAD * shares.threads > bytes)
        shares.piece_bytes /= 2;
    return shares;
}

#endif
