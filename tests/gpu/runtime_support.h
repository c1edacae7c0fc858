/* For tests that call the CUDA runtime beside anyn. */
#ifndef ANYN_TESTS_RUNTIME_SUPPORT_H
#define ANYN_TESTS_RUNTIME_SUPPORT_H

#include "testing.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

static inline size_t free_device_bytes(void)
{
    size_t available = 0;
    size_t total = 0;
    assert_cuda(cudaMemGetInfo(&available, &total));
    return available;
}

/* Skips the running test on a card that is too small or too full. */
static inline void need_device_bytes(size_t bytes)
{
    if (free_device_bytes() >= bytes + (256 << 20))
        return;
    print_message("Skipped: this needs %zu MiB on the GPU\n", bytes >> 20);
    skip();
}

#endif
