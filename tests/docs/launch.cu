// Runs the code of docs/launch.md, which the test joins into page.cuh.
#include "page.cuh"

#include <cassert>
#include <cmath>

#include "examples/kernels/check.h"

int main()
{
    float *x = static_cast<float *>(allocate(N * sizeof *x));
    float *answer = static_cast<float *>(allocate(sizeof *answer));
    for (int i = 0; i < N; i++)
        x[i] = i;
    *answer = -INFINITY;

    exit_on(launch_twice(x, N));
    largest<<<100, 256>>>(x, N, answer);
    check(cudaDeviceSynchronize());
    assert(*answer == 2 * (N - 1));

    exit_on(print_fastest(x) == ANYN_OK ? NULL : anyn_message());
}
