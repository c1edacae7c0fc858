/* The bar: errors up to it cannot be the largest, so a warp need not look for them. */
#ifndef ANYN_COMPARE_GPU_BAR_CUH
#define ANYN_COMPARE_GPU_BAR_CUH

#include "compare/gpu_pairs.cuh"

/* With no relative error yet, the ratio is negative. */
struct bar {
    double size, ratio;
};

/* A warp's own spans come in order, so there a tie loses. Elsewhere it may win, and must clear the
 * bar. Errors are lowered by their high words. The test of bytes sees 16 bits of a ratio that is at
 * least 1/255. */
DEVICE int just_below(double error)
{
    return max(__double2hiint(error) - (IS_BYTE_INTEGER ? 1 << 14 : 1), 0);
}

/* A trail must show the errors that only equal the largest so far. */
DEVICE double bar_for(const struct compare_launch *launch, double largest)
{
    return launch->trail ? __hiloint2double(just_below(largest), 0) : largest;
}

/* The whole block waits for a warp that clears its bar, so they share the highest. Each lane has
 * its own copy, in its own bank. */
__shared__ int block_sizes[WARP_THREADS], block_ratios[WARP_THREADS];

/* A barrier must follow. */
DEVICE struct bar bar_start(void)
{
    struct bar bar = {0, -1};
    if (threadIdx.x < WARP_THREADS)
        block_sizes[threadIdx.x] = block_ratios[threadIdx.x] = 0;
    return bar;
}

/* Zero is never taken over: it does not say whether an earlier pair has such an error. */
DEVICE void share_error(double *error, int *block_errors)
{
    int highest = atomicMax(&block_errors[this_lane()], just_below(*error));
    if (highest > max(__double2hiint(*error), 0))
        *error = __hiloint2double(highest, 0);
}

DEVICE void share_bar(struct bar *bar)
{
    if (is_float(DTYPE))
        share_error(&bar->size, block_sizes);
    share_error(&bar->ratio, block_ratios);
}

#endif
