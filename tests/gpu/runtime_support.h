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

#endif
