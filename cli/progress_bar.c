#include "cli/progress_bar.h"

#include "core/clock.h"

#include "jobs/digits.h"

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

static void describe(char *line, const struct progress *progress)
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
    sprintf(line, "%3d%% [%-*.*s] %s of %s MB", percent, WIDTH, percent * WIDTH / 100, full,
            megabytes(progress->done).text, megabytes(progress->total).text);
}

static void draw(void *context, const struct progress *progress)
{
    struct progress_bar *bar = context;
    if (now() < bar->next_draw)
        return;
    char line[256];
    describe(line, progress);
    fprintf(stderr, "\r%.*s%s", usable_columns(), line, erase_rest_of_line);
    fflush(stderr);
    *bar = (struct progress_bar){now() + seconds_between_draws, true};
}

struct listener progress_bar_start(struct progress_bar *bar)
{
    *bar = (struct progress_bar){now() + seconds_before_first_draw, false};
    const char *terminal = getenv("TERM");
    bool can_draw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (struct listener){can_draw ? draw : NULL, bar};
}

void progress_bar_clear(struct progress_bar *bar)
{
    if (!bar->shown)
        return;
    fprintf(stderr, "\r%s", erase_rest_of_line);
    fflush(stderr);
    bar->shown = false;
}
