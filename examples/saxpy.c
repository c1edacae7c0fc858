/* y = a * x + y on 2^26 elements, four times as many as a grid of 65,535 blocks of 256 reaches.
 * Build it with: cc saxpy.c -lanyn */
#include <anyn.h>
#include <stdio.h>

enum { COUNT = 1 << 26 };

int main(void)
{
    int gpus;
    int device = anyn_gpu_count(&gpus) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU;
    float *x;
    float *y;
    float lowest;
    float highest;
    if (anyn_alloc((void **)&x, COUNT * sizeof *x, device) ||
        anyn_alloc((void **)&y, COUNT * sizeof *y, device) ||
        anyn_fill(x, &(float){1}, COUNT, ANYN_F32, NULL) ||
        anyn_fill(y, &(float){3}, COUNT, ANYN_F32, NULL) ||
        anyn_axpy(y, 2, x, y, COUNT, ANYN_F32, NULL) || anyn_minmax(y, COUNT, &lowest, &highest) ||
        anyn_free(x) || anyn_free(y)) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("all %d results lie between %g and %g, on the %s\n", COUNT, lowest, highest,
           device == ANYN_CPU ? "CPU" : "GPU");
}
