/* Kernels that count their visits to each index, for the tests through both of CUDA's APIs. */
#include <anyn/launch.h>

static __device__ void visit_all(unsigned *visits, uint64_t width, uint64_t height, uint64_t depth)
{
    ANYN_FOR_Z(z, depth)
        ANYN_FOR_Y(y, height)
            ANYN_FOR(x, width)
                atomicAdd(&visits[(z * height + y) * width + x], 1);
}

extern "C" __global__ void visit(unsigned *visits, uint64_t width, uint64_t height, uint64_t depth)
{
    visit_all(visits, width, height, depth);
}

extern "C" __global__ void __launch_bounds__(96)
    visit_in_small_blocks(unsigned *visits, uint64_t width, uint64_t height, uint64_t depth)
{
    visit_all(visits, width, height, depth);
}
