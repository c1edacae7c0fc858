/* Where is this 20 x 10 sample in a larger image, and how many of its pixels match?
 * Build it with: cc find.c -lanyn */
#include <anyn.h>
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    static uint8_t small[10][20];
    static uint8_t large[480][640];
    for (int y = 0; y < 10; y++)
        for (int x = 0; x < 20; x++)
            small[y][x] = large[30 + y][40 + x] = large[300 + y][500 + x] = 50 + x * y;
    large[305][505] += 10;

    anyn_image sample = {small, 20, 10, .dtype = ANYN_U8, .channels = 1};
    anyn_image image = {large, 640, 480, .dtype = ANYN_U8, .channels = 1};
    anyn_search search = {ANYN_SSD, .has_threshold = 1, .threshold.u = 1000};
    anyn_match matches[5];
    anyn_found found;
    if (anyn_find(&sample, &image, &search, matches, 5, &found, NULL) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    for (anyn_match *match = matches; match < matches + found.count; match++)
        printf("at (%" PRIu64 ", %" PRIu64 "): ssd %" PRIu64 ", %g%% equal\n", match->x, match->y,
               match->score.u, match->percent_equal);
}
