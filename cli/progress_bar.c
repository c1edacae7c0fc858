#include "cli/progress_bar.h"

#include "core/clock.h"
#include "jobs/shared/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double seconds_before_first_draw = 0.5;
static const double seconds_between_draws = 0.1;
static const char erase_rest_of_line[] = "\033[K";

static double now(void)
{
    return 1e-9 * (double)nanoseconds();
}

/* A line that wrapped could not be drawn over. */
static int usable_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

static struct digits megabytes(uint64_t bytes)
{
    return count_text(bytes / 1000000);
}

static void describe_time_left(char *line, double seconds)
{
    static const struct unit {
        const char *name;
        double seconds;
    } units[] = {{"years", 365.25 * 86400}, {"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    const struct unit *unit = units;
    while (unit->seconds > 1 && seconds < 2 * unit->seconds)
        unit++;
    sprintf(line, " about %.0f %s left", ceil(seconds / unit->seconds), unit->name);
}

/* `seconds` have gone so far. */
static void describe(char *line, const struct progress *progress, double seconds)
{
    static const char full[] = "##############################";
    enum { WIDTH = sizeof full - 1 };
    if (progress->inputs > 1)
        line += sprintf(line, "file %zu of %zu  ", progress->input + 1, progress->inputs);
    if (progress->total == UNKNOWN_SIZE) {
        sprintf(line, "%s MB read", megabytes(progress->done).text);
        return;
    }
    int percent = (int)((uint128)progress->done * 100 / progress->total);
    line += sprintf(line, "%3d%% [%-*.*s]", percent, WIDTH, percent * WIDTH / 100, full);
    if (!progress->is_share)
        sprintf(line, " %s of %s MB", megabytes(progress->done).text,
                megabytes(progress->total).text);
    else if (progress->done != 0)
        describe_time_left(line, seconds * (double)(progress->total - progress->done) /
                                     (double)progress->done);
}

static void draw(void *context, const struct progress *progress)
{
    struct progress_bar *bar = context;
    if (now() < bar->next_draw)
        return;
    char line[256];
    describe(line, progress, now() - bar->start);
    fprintf(stderr, "\r%.*s%s", usable_columns(), line, erase_rest_of_line);
    fflush(stderr);
    bar->next_draw = now() + seconds_between_draws;
    bar->shown = true;
}

struct listener progress_bar_start(struct progress_bar *bar)
{
    *bar = (struct progress_bar){now(), now() + seconds_before_first_draw, false};
    const char *terminal = getenv("TERM");
    bool can_draw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct listener){.notify = can_draw ? draw : NULL, .context = bar};
}

void progress_bar_clear(struct progress_bar *bar)
{
    if (!bar->shown)
        return;
    fprintf(stderr, "\r%s", erase_rest_of_line);
    fflush(stderr);
    bar->shown = false;
}
