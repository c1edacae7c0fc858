#include "core/placement.h"

#include "core/dtype.h"
#include "core/status.h"

#include <inttypes.h>

anyn_status check_options(const anyn_options **options)
{
    static const anyn_options defaults;
    if (!*options)
        *options = &defaults;
    if (memcmp((*options)->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return FAIL(ANYN_INVALID, "the options hold a setting that anyn " ANYN_VERSION
                                  " does not know: start from `anyn_options options = {0}`");
    if ((*options)->device < ANYN_CPU)
        return FAIL(ANYN_INVALID, "%d is no device: use ANYN_AUTO, ANYN_CPU or ANYN_GPU(n)",
                    (*options)->device);
    return ANYN_OK;
}

anyn_status check_array(const void *data, uint64_t count, anyn_dtype dtype)
{
    if (!is_dtype(dtype))
        return FAIL(ANYN_INVALID, "%d is no element type: use one such as ANYN_F32", (int)dtype);
    if (count != 0)
        REQUIRE(data);
    ptrdiff_t bytes;
    if (__builtin_mul_overflow(count, size_of(dtype), &bytes))
        return FAIL(ANYN_INVALID, "%" PRIu64 " elements are more than memory can hold", count);
    return ANYN_OK;
}

anyn_status place(struct placement *placement, const void *data, size_t bytes,
                  const anyn_options *options)
{
    struct memory memory;
    TRY(gpu_find_memory(&memory, data, bytes));
    int device = options->device;
    if (device == ANYN_AUTO)
        device = memory.kind == MEMORY_DEVICE || memory.kind == MEMORY_MANAGED ? memory.device
                                                                               : ANYN_CPU;
    else if (device != ANYN_CPU)
        TRY(gpu_check(device));
    *placement = (struct placement){device, memory, options->stream, options->threads};
    return ANYN_OK;
}
