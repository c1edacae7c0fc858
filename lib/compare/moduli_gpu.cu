/* Counts the pairs of complex numbers that are not close. The host merges what the blocks find. */
#include "compare/moduli_kernel.h"
#include "cuda/warp.cuh"
#include "views/lattice.cuh"

DEVICE struct complex_number number_as(anyn_dtype dtype, const char *array, uint64_t i)
{
    struct lattice plain = {};
    uint64_t real = load_element(array, plain, size_of(dtype), 2 * i);
    uint64_t imaginary = load_element(array, plain, size_of(dtype), 2 * i + 1);
    struct complex_number z = {real_of_element(dtype, real), real_of_element(dtype, imaginary)};
    return z;
}

DEVICE struct complex_number number_at(anyn_dtype dtype, const char *array, uint64_t i)
{
    return dtype == ANYN_F32   ? number_as(ANYN_F32, array, i)
           : dtype == ANYN_F64 ? number_as(ANYN_F64, array, i)
                               : number_as(ANYN_F16, array, i);
}

extern "C" __global__ void __launch_bounds__(MODULI_THREADS, MODULI_RESIDENT)
    moduli(const struct moduli_launch launch)
{
    assume_block(MODULI_THREADS);
    struct misses mine = no_misses();
    for (uint64_t i = blockIdx.x * MODULI_THREADS + threadIdx.x; i < launch.count;
         i += gridDim.x * MODULI_THREADS)
        add_complex_pair(&mine, &launch.rule, number_at(launch.rule.a_dtype, launch.a, i),
                         number_at(launch.rule.b_dtype, launch.b, i), launch.first + i);
    struct misses ours;
    ours.count = anyn_block_sum(mine.count);
    ours.first = anyn_block_min(mine.first);
    ours.distance = anyn_block_max(mine.distance);
    ours.worst = anyn_block_min(mine.distance == ours.distance ? mine.worst : ANYN_NO_INDEX);
    if (threadIdx.x == 0) {
        launch.answers[blockIdx.x].misses = ours;
        __threadfence_system();
        launch.answers[blockIdx.x].mail = mail_wrap(0);
    }
}
