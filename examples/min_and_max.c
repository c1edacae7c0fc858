/* The min and max of 65,536 values in one pass, on the GPU if there is one.
 * Build it with: cc min_and_max.c -lanyn */
#include <anyn.h>
#include <stdio.h>

enum { COUNT = 65536 };

int main(void)
{
    static float x[COUNT];
    for (unsigned i = 0; i < COUNT; i++)
        x[i] = (float)((i * 40503 + 7) % COUNT) - 32768; /* -32768 to 32767, shuffled */

    int gpus;
    anyn_options options = {.device = anyn_gpu_count(&gpus) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU};
    anyn_result result;
    if (anyn_reduce(x, COUNT, ANYN_F32, ANYN_MIN | ANYN_MAX, &result, &options) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("min %g, max %g, on the %s\n", result.min.f, result.max.f,
           result.device == ANYN_CPU ? "CPU" : "GPU");
}
