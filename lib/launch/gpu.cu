/* The kernels of a sweep: a delay for its stopwatch, and the max that `anyn plan --sweep` times. */
#include "anyn/block.h"
#include "anyn/launch.h"

extern "C" __global__ void delay(long long cycles)
{
    long long start = clock64();
    while (clock64() - start < cycles)
        continue;
}

/* Irregular values, since a GPU moves constant ones with less power and so at another speed. */
extern "C" __global__ void scramble(float *x, uint64_t n)
{
    ANYN_FOR(i, n)
        x[i] = (float)(i * 0x9e3779b97f4a7c15 >> 40);
}

extern "C" __global__ void largest(const float *x, uint64_t n, float *answer)
{
    float best = -INFINITY;
    ANYN_FOR(i, n)
        best = anyn_larger(best, x[i]);
    best = anyn_block_max(best);
    if (threadIdx.x == 0)
        anyn_atomic_max(answer, best);
}
