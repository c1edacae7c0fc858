#include "cuda/staging.h"

#include "core/shared.h"
#include "cpu/threads.h"

/* One core copies at a fifth of the bus's speed, so a stage is shared among up to 32. */
enum { PIECE_BYTES = STAGE_BYTES / 32 };

struct copy {
    char *to;
    const char *from;
    size_t bytes;
};

static anyn_status plan(struct copy *copy, struct stage *stage, struct scratch *scratch, const struct visit *visit,
                        const void *data, size_t bytes, size_t offset)
{
    if (!scratch->staging)
        TRY(gpu_alloc((void **)&scratch->staging, 2 * (size_t)STAGE_BYTES, MEMORY_PINNED, visit->device));
    *copy = (struct copy){scratch->staging + offset % (2 * (size_t)STAGE_BYTES), (const char *)data + offset,
                          min_u64(bytes - offset, STAGE_BYTES)};
    *stage = (struct stage){copy->to, offset, copy->bytes};
    return ANYN_OK;
}

static void copy_piece(void *context, uint64_t piece, unsigned worker)
{
    const struct copy *copy = context;
    size_t offset = piece * PIECE_BYTES;
    (void)worker;
    memcpy(copy->to + offset, copy->from + offset, min_u64(copy->bytes - offset, PIECE_BYTES));
}

anyn_status stage_from_host(struct stage *stage, struct scratch *scratch, const struct visit *visit,
                            const void *data, size_t bytes, size_t offset, unsigned threads)
{
    struct copy copy;
    TRY(plan(&copy, stage, scratch, visit, data, bytes, offset));
    parallel_for(divide_up(copy.bytes, PIECE_BYTES), threads, copy_piece, &copy);
    return ANYN_OK;
}

anyn_status stage_from_device(struct stage *stage, struct scratch *scratch, const struct visit *visit,
                              const void *data, size_t bytes, size_t offset)
{
    struct copy copy;
    TRY(plan(&copy, stage, scratch, visit, data, bytes, offset));
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)copy.to, (CUdeviceptr)copy.from, copy.bytes, visit->stream), "copy from the GPU");
    return ANYN_OK;
}
