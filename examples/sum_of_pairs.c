/* The exact sum of 512,000 pairs of floats, on the GPU if there is one. People carry a high and a
 * low part to keep a sum from drifting; when the sum is exact, the parts are just more elements.
 * Build it with: cc sum_of_pairs.c -lanyn */
#include <anyn.h>
#include <stdio.h>

enum { PAIRS = 512000 };

int main(void)
{
    static float pairs[PAIRS][2];
    float drifting = 0;
    for (int i = 0; i < PAIRS; i++) {
        pairs[i][0] = i + 1;
        pairs[i][1] = 0x1p-20F;
        drifting += pairs[i][0] + pairs[i][1];
    }

    int gpus;
    anyn_options options = {.device = anyn_gpu_count(&gpus) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU};
    anyn_result result;
    if (anyn_reduce(pairs, 2 * PAIRS, ANYN_F32, ANYN_SUM, &result, &options) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("exactly %.8f, where a loop in float gives %.0f\n", result.sum, drifting);
}
