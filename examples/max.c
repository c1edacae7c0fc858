/* The largest of 1 to 50. Build it with: cc max.c -lanyn */
#include <anyn.h>
#include <stdio.h>

int main(void)
{
    float x[50];
    for (int i = 0; i < 50; i++)
        x[i] = i + 1;

    float best;
    if (anyn_max(x, 50, &best) != ANYN_OK) {
        fprintf(stderr, "%s\n", anyn_message());
        return 1;
    }
    printf("%g\n", best);
}
