/* Every example here stops at its first failure, and says why. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void exit_on(const char *failure)
{
    if (failure) {
        fprintf(stderr, "%s\n", failure);
        exit(1);
    }
}

static inline void check(cudaError_t error)
{
    exit_on(error == cudaSuccess ? NULL : cudaGetErrorString(error));
}

/* Memory that both the host and the GPU can use. */
static inline void *allocate(size_t bytes)
{
    void *memory;
    check(cudaMallocManaged(&memory, bytes));
    return memory;
}

#endif
