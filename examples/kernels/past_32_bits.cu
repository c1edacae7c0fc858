/* Adds up every index below five billion. An int index would turn negative on the way, and an
 * unsigned one would start again from 0 and never end. */
#include "check.h"

#include <anyn/block.h>
#include <anyn/launch.h>

__global__ void add_indices(uint64_t n, unsigned long long *total)
{
    unsigned long long mine = 0;
    ANYN_FOR(i, n)
        mine += i;
    mine = anyn_block_sum(mine);
    if (threadIdx.x == 0)
        atomicAdd(total, mine);
}

int main(void)
{
    const unsigned long long n = 5000000000;
    unsigned long long *total = (unsigned long long *)allocate(sizeof *total);
    *total = 0;

    anyn_limits limits = anyn_limits_of(add_indices, 0);
    anyn_plan plan = anyn_plan_reduction(&limits, n);
    add_indices<<<plan.grid, plan.block>>>(n, total);
    exit_on(anyn_launch_failure(add_indices, plan));
    check(cudaDeviceSynchronize());
    printf("the sum is %llu, and n(n-1)/2 is %llu\n", *total, n / 2 * (n - 1));
}
