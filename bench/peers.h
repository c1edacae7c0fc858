// The peers' reductions, on the legacy stream. Each allocates on its first call only.
#pragma once

#include <anyn.h>

// Queues CUB's ANYN_MAX, ANYN_ARGMAX or ANYN_SUM into `out`, 16 bytes that the GPU can reach.
// False if this benchmark has no CUB for the type.
bool cub_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figure, void *out);

// Queues a count of unequal pairs into `out`, likewise.
bool cub_count_unequal(const void *a, const void *b, uint64_t count, anyn_dtype dtype, void *out);

// False if CCCL is older than 3.1.
bool cub_reproducible_sum(const float *data, uint64_t count, float *out);

// These two return when the host has the answer.
float thrust_max(const float *data, uint64_t count);
int cublas_absolute_argmax(const float *data, uint64_t count);

void cublas_axpy(double a, const void *x, void *y, uint64_t count, anyn_dtype dtype);

const char *cccl_version();
