/* Tests each number below 10! for primality. One block a number would leave 31 lanes of every warp
 * idle, and on the oldest cards would not launch at all. */
#include "check.h"

#include <anyn/launch.h>

__global__ void test_each(bool *is_prime, uint64_t n)
{
    ANYN_FOR(number, n) {
        bool prime = number >= 2;
        for (uint64_t divisor = 2; prime && divisor * divisor <= number; divisor++)
            prime = number % divisor != 0;
        is_prime[number] = prime;
    }
}

int main(void)
{
    enum { N = 3628800 };
    bool *is_prime = (bool *)allocate(N * sizeof *is_prime);

    anyn_limits limits = anyn_limits_of(test_each, 0);
    anyn_plan plan = anyn_plan_1d(&limits, N);
    test_each<<<plan.grid, plan.block>>>(is_prime, N);
    exit_on(anyn_launch_failure(test_each, plan));
    check(cudaDeviceSynchronize());

    int primes = 0;
    for (int number = 0; number < N; number++)
        primes += is_prime[number];
    printf("%d primes below %d\n", primes, N);
}
