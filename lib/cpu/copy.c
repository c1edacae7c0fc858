#include "cpu/copy.h"

#include "core/shared.h"
#include "cpu/threads.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* About 10 us of copying, which repays bringing in a thread. */
enum { PIECE_BYTES = 128 << 10 };

struct copy {
    char *to;
    const char *from;
    size_t bytes;
};

static void copy_piece(void *context, uint64_t piece, unsigned worker)
{
    const struct copy *copy = context;
    size_t offset = piece * PIECE_BYTES;
    (void)worker;
    memcpy(copy->to + offset, copy->from + offset, min_u64(copy->bytes - offset, PIECE_BYTES));
}

static void stream_piece(void *context, uint64_t piece, unsigned worker)
{
#ifdef __SSE2__
    const struct copy *copy = context;
    size_t end = (piece + 1) * PIECE_BYTES;
    if (end <= copy->bytes) {
        for (size_t i = end - PIECE_BYTES; i < end; i += sizeof(__m128i))
            _mm_stream_si128((void *)(copy->to + i),
                             _mm_loadu_si128((const void *)(copy->from + i)));
        _mm_sfence();
        return;
    }
#endif
    copy_piece(context, piece, worker);
}

void parallel_copy(void *to, const void *from, size_t bytes, unsigned threads)
{
    struct copy copy = {to, from, bytes};
    parallel_for(divide_up(bytes, PIECE_BYTES), threads, copy_piece, &copy);
}

void parallel_copy_past_caches(void *to, const void *from, size_t bytes, unsigned threads)
{
    struct copy copy = {to, from, bytes};
    parallel_for(divide_up(bytes, PIECE_BYTES), threads, stream_piece, &copy);
}
