/* The max of a million floats. A spin lock around the answer can hang a warp, and a plain
 * `if (x > *answer) *answer = x` loses races. Here each block makes one atomic update. */
#include "check.h"

#include <anyn/block.h>
#include <anyn/launch.h>

__global__ void largest(const float *x, uint64_t n, float *answer)
{
    float best = -INFINITY;
    ANYN_FOR(i, n)
        best = anyn_larger(best, x[i]);
    best = anyn_block_max(best);
    if (threadIdx.x == 0)
        anyn_atomic_max(answer, best);
}

int main(void)
{
    enum { N = 1000000 };
    float *x = (float *)allocate(N * sizeof *x);
    float *answer = (float *)allocate(sizeof *answer);
    for (int i = 0; i < N; i++)
        x[i] = -7.5F - abs(i - 123456); /* all negative, so starting from 0 would be wrong */
    *answer = -INFINITY;

    anyn_limits limits = anyn_limits_of(largest, 0);
    anyn_plan plan = anyn_plan_reduction(&limits, N);
    largest<<<plan.grid, plan.block>>>(x, N, answer);
    exit_on(anyn_launch_failure(largest, plan));
    check(cudaDeviceSynchronize());
    printf("the max is %g\n", *answer);
}
