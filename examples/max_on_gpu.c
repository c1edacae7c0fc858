/* The largest of 1 to 50 in a GPU's memory, with no nvcc. Build it with: cc max_on_gpu.c -lanyn */
#include <anyn.h>
#include <stdio.h>

int main(void)
{
    float x[50];
    for (int i = 0; i < 50; i++)
        x[i] = i + 1;

    /* The work runs where the data is, so the call is the same as for host memory. */
    void *on_gpu = NULL;
    float best;
    if (anyn_alloc(&on_gpu, sizeof x, ANYN_GPU(0)) != ANYN_OK ||
        anyn_copy(on_gpu, x, sizeof x) != ANYN_OK ||
        anyn_max((float *)on_gpu, 50, &best) != ANYN_OK || anyn_free(on_gpu) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("%g\n", best);
}
