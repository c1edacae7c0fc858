#include "cpu/ceiling.h"

#include "cpu/prefetch.h"
#include "cpu/shares.h"
#include "cpu/variants.h"

#include <stdatomic.h>

ISA_TABLE(kernels, read_kernel, read);

struct job {
    const uint8_t *data;
    size_t bytes, piece;
    unsigned pages;
    _Atomic uint8_t checksum;
};

static void read_piece(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    struct job *job = context;
    size_t start = task * job->piece;
    job->checksum ^= kernels[current_isa()](job->data + start,
                                            min_u64(job->piece, job->bytes - start), job->pages);
}

uint64_t cpu_read(const void *data, size_t bytes, unsigned threads)
{
    struct shares shares = share_out(bytes, threads);
    struct job job = {data, bytes, shares.piece_bytes, pages_at_once(bytes / shares.threads), 0};
    parallel_for(divide_up(bytes, job.piece), shares.threads, read_piece, &job);
    return job.checksum;
}
