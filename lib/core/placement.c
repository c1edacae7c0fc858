#include "core/placement.h"

#include "core/dtype.h"
#include "core/status.h"
#include "core/trust.h"

#include <inttypes.h>

static _Thread_local enum trust trusted;

void trust_next_call(enum trust trust)
{
    trusted = trust;
}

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

anyn_status check_elements(uint64_t count, anyn_dtype dtype)
{
    if (!is_dtype(dtype))
        return FAIL(ANYN_INVALID, "%d is no element type: use one such as ANYN_F32", (int)dtype);
    ptrdiff_t bytes;
    if (__builtin_mul_overflow(count, size_of(dtype), &bytes))
        return FAIL(ANYN_INVALID, "%" PRIu64 " elements are more than memory can hold", count);
    return ANYN_OK;
}

anyn_status check_total(uint64_t a, uint64_t b)
{
    int64_t total;
    if (__builtin_add_overflow(a, b, &total))
        return FAIL(ANYN_OVERFLOW, "a partial holds fewer than 2^63 elements");
    return ANYN_OK;
}

anyn_status check_on_host(const void *pointer, const char *name)
{
    /* Asking the driver takes 0.2 us, and most such arguments are a caller's local variables. */
    enum { NEARBY_STACK_BYTES = 16 << 10 };
    struct memory memory;
    if (!pointer)
        return FAIL(ANYN_INVALID, "`%s` is NULL", name);
    if ((uintptr_t)pointer - (uintptr_t)__builtin_frame_address(0) < NEARBY_STACK_BYTES ||
        trusted != TRUST_NOTHING)
        return ANYN_OK;
    TRY(gpu_find_memory(&memory, pointer, 0));
    if (memory.kind == MEMORY_DEVICE)
        return FAIL(ANYN_INVALID, "`%s` is device memory, but must be host memory", name);
    return ANYN_OK;
}

anyn_status place(struct placement *placement, const struct array_bytes *arrays, int count,
                  const anyn_options *options)
{
    /* The array that is most bound to a GPU decides. */
    struct memory deciding = {.kind = MEMORY_HOST, .device = ANYN_CPU};
    bool are_on_host = trusted == TRUST_ALL;
    trusted = TRUST_NOTHING;
    for (int i = 0; i < count; i++) {
        struct memory *memory = &placement->memories[i];
        if (are_on_host)
            *memory = (struct memory){.kind = MEMORY_HOST, .data = arrays[i].data};
        else if (i != 0 && arrays[i].data == arrays->data && arrays[i].bytes == arrays->bytes)
            *memory = placement->memories[0];
        else
            TRY(gpu_find_memory(memory, arrays[i].data, arrays[i].bytes));
        if (memory->kind > deciding.kind)
            deciding = *memory;
    }
    int device = options->device;
    if (device == ANYN_AUTO)
        device = deciding.kind >= MEMORY_MANAGED ? deciding.device : ANYN_CPU;
    else if (device != ANYN_CPU)
        TRY(gpu_check(device));
    placement->device = device;
    placement->gpu = device != ANYN_CPU ? device : deciding.device;
    placement->stream = options->stream;
    placement->threads = options->threads;
    return ANYN_OK;
}
