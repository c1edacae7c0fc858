/* Find has no kernels yet, so it works on the CPU and in host memory alone. */
#include "find/backends.h"

anyn_status find_warm_up(int device)
{
    (void)device;
    return FAIL(ANYN_NO_GPU, "find does not yet run on a GPU");
}

bool find_is_warm(int device)
{
    (void)device;
    return false;
}

anyn_status find_on_gpu(struct find_job *job)
{
    return find_warm_up(job->placement.device);
}

anyn_status image_move(anyn_image *image, void *to, const struct placement *placement)
{
    (void)image;
    (void)to;
    return find_warm_up(placement->gpu);
}
