#include "jobs/compare/compare.h"

#include "cli/command.h"
#include "cli/picture_file.h"
#include "cli/progress_bar.h"

static struct compare_request request;

static const struct setting picture_settings[] = {
    {"diff", "OUT.png", "draw where an image, or an array's last two axes, mismatch", set_text,
     offsetof(struct compare_request, picture_name)},
    {0},
};

/* The picture comes first, so that a failure to write it leaves no report. */
static enum exit_status deliver(const struct invocation *call, const struct compare_report *report)
{
    const struct buffer *png = &report->picture.png;
    if (png->size != 0 && picture_file_write(request.picture_name, png) != ANYN_OK)
        return complain();
    (call->json ? compare_write_json : compare_write_text)(stdout, report);
    return report->same ? EXIT_YES : EXIT_NO;
}

static enum exit_status run(const struct invocation *call)
{
    bool is_leader = team_is_led_here(call->team);
    if (is_leader && request.picture_name && picture_file_check(request.picture_name) != ANYN_OK)
        return complain();
    struct progress_bar bar;
    struct compare_request given = request;
    memcpy(given.paths, call->operands, sizeof given.paths);
    given.device = call->device;
    given.team = call->team;
    given.listener = progress_bar_start(&bar);
    struct compare_report report;
    anyn_status status = compare_run(&given, &report);
    progress_bar_clear(&bar);
    if (status != ANYN_OK)
        return complain();
    enum exit_status answer = is_leader ? deliver(call, &report) : EXIT_YES;
    compare_free(&report);
    return answer;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "whether two arrays, images or checkpoints match, and where not",
    .operands = "A B",
    .fewest_operands = SIDES,
    .most_operands = SIDES,
    .details =
        "Compares A with the reference B, exactly unless a tolerance is given. It prints how\n"
        "many elements match, where the others are, and the largest errors; for files of\n"
        "several arrays, which are paired by name, one line each with the worst first. A and\n"
        "B are in any formats that `anyn stats` reads, and one may be - for standard input.\n"
        "An option for reading them is for both, unless its value starts with a: or b:.\n"
        "The exit status is 0 if they match, 1 if they do not, and 2 for an error.\n",
    .examples = "  anyn compare got.npy ref.npy --tol auto\n"
                "  anyn compare after.png before.png --diff changes.png\n"
                "  anyn compare converted/ model/ --array 'layers.0.*' --ulps 1\n"
                "  anyn compare new.csv old.csv --rtol 1e-9 --json\n"
                "  anyn compare saved.csv clean.csv --skip-lines a:1 --totals a:yes\n"
                "  ./kernel | anyn compare - ref.npy --dtype bf16 --shape 512x4096 --atol 0.01\n",
    .options = {{compare_settings, &request.rule},
                {picture_settings, &request},
                {reading_settings, &request.reading, sided_reading_apply}},
    .run = run,
};
