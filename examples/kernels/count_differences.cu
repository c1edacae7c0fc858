/* How many of 50,000 elements differ. The usual first attempt works only for one block, and zeroes
 * the counter inside the kernel, where one block wipes out what another has added. */
#include "check.h"

#include <anyn/block.h>
#include <anyn/launch.h>

__global__ void count_differences(const int *a, const int *b, uint64_t n, unsigned long long *total)
{
    unsigned long long mine = 0;
    ANYN_FOR(i, n)
        mine += a[i] != b[i];
    mine = anyn_block_sum(mine);
    if (threadIdx.x == 0)
        atomicAdd(total, mine);
}

int main(void)
{
    enum { N = 50000 };
    int *a = (int *)allocate(N * sizeof *a);
    int *b = (int *)allocate(N * sizeof *b);
    unsigned long long *total = (unsigned long long *)allocate(sizeof *total);
    for (int i = 0; i < N; i++) {
        a[i] = i;
        b[i] = i % 100 == 99 ? -1 : i;
    }
    *total = 0; /* before the launch */

    anyn_limits limits = anyn_limits_of(count_differences, 0);
    anyn_plan plan = anyn_plan_reduction(&limits, N);
    count_differences<<<plan.grid, plan.block>>>(a, b, N, total);
    exit_on(anyn_launch_failure(count_differences, plan));
    check(cudaDeviceSynchronize());
    printf("%llu of %d differ: %g%% match\n", *total, N, 100.0 * (N - *total) / N);
}
