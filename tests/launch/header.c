/* anyn/launch.h alone, as strict C99 or C++11. */
#include <anyn/launch.h>

int main(void)
{
    const anyn_limits limits = {256, 1024, {1024, 1024, 64}, {65535, 65535, 65535}, 1, {0}, NULL};
    anyn_plan line = anyn_plan_no_loop(&limits, 3628800);
    anyn_plan image = anyn_plan_2d(&limits, 1920, 1080);
    return !(line.grid.x == 14175 && image.grid.x == 60 && image.grid.y == 135);
}
