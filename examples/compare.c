/* How well does an image of 50,000 pixels match a copy with a small blemish?
 * Build it with: cc compare.c -lanyn */
#include <anyn.h>
#include <inttypes.h>
#include <stdio.h>

enum { HEIGHT = 200, WIDTH = 250, PIXELS = HEIGHT * WIDTH };

int main(void)
{
    static uint8_t copy[HEIGHT][WIDTH];
    static uint8_t original[HEIGHT][WIDTH];
    copy[120][30] = 9;
    copy[123][27] = 40;

    int gpus;
    anyn_options options = {.device = anyn_gpu_count(&gpus) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU};
    anyn_comparison how = {ANYN_U8, ANYN_U8, .axes = 2, .shape = (uint64_t[]){HEIGHT, WIDTH}};
    anyn_report r;
    if (anyn_compare(copy, original, PIXELS, &how, &r, &options) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("%g%% match; off by up to %g, in rows %" PRIu64 " to %" PRIu64 "\n",
           100.0 * (double)(r.count - r.mismatches) / PIXELS, r.max_abs.error, r.region[0][0],
           r.region[0][1]);
}
