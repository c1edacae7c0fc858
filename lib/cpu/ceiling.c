#include "cpu/ceiling.h"

#include "core/shared.h"
#include "cpu/isa.h"
#include "cpu/shares.h"

#include <stdatomic.h>

#define DECLARE(isa, stem) read_kernel stem##_##isa;
FOR_EACH_ISA(DECLARE, read)

#define ENTRY(isa, stem) stem##_##isa,
static read_kernel *const kernels[ISA_COUNT] = {FOR_EACH_ISA(ENTRY, read)};

struct job {
    const uint8_t *data;
    size_t bytes, piece;
    _Atomic uint8_t checksum;
};

static void read_piece(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    struct job *job = context;
    size_t start = task * job->piece;
    job->checksum ^=
        kernels[current_isa()](job->data + start, min_u64(job->piece, job->bytes - start));
}

uint64_t cpu_read(const void *data, size_t bytes, unsigned threads)
{
    struct shares shares = share_out(bytes, threads);
    struct job job = {data, bytes, shares.piece_bytes, 0};
    parallel_for(divide_up(bytes, job.piece), shares.threads, read_piece, &job);
    return job.checksum;
}
