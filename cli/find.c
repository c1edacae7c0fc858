#include "jobs/find/find.h"

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/picture_file.h"
#include "cli/progress_bar.h"

static struct find_request request;

static const struct setting picture_settings[] = {
    {"mark", "OUT.png", "draw the image with a frame around each match", set_text,
     offsetof(struct find_request, picture_name)},
    {0},
};

/* The picture comes first, so that a failure to write it leaves no report. */
static enum exit_status deliver(const struct invocation *call, const struct find_report *report)
{
    if (request.picture_name && picture_file_write(request.picture_name, &report->png) != ANYN_OK)
        return complain();
    (call->json ? find_write_json : find_write_text)(stdout, report);
    return report->found.count != 0 ? EXIT_YES : EXIT_NO;
}

static enum exit_status run(const struct invocation *call)
{
    if (request.picture_name && picture_file_check(request.picture_name) != ANYN_OK)
        return complain();
    struct progress_bar bar;
    struct find_request given = request;
    memcpy(given.paths, call->operands, sizeof given.paths);
    given.device = call->device;
    given.listener = progress_bar_start(&bar);
    given.listener.stop = interrupt_catch();
    struct find_report report;
    anyn_status status = find_run(&given, &report);
    progress_bar_clear(&bar);
    interrupt_obey();
    if (status != ANYN_OK)
        return complain();
    enum exit_status answer = deliver(call, &report);
    find_free(&report);
    interrupt_obey();
    return answer;
}

const struct command find_command = {
    .name = "find",
    .summary = "where a small picture best fits in a larger one",
    .operands = "SAMPLE IMAGE",
    .fewest_operands = SIDES,
    .most_operands = SIDES,
    .details =
        "Scores SAMPLE at every place in IMAGE, exactly, and prints the best: the x and y of its\n"
        "top left corner, from 0, and how many pixels are equal there. Transparent pixels of\n"
        "SAMPLE are left out. Each is an image, or an array or table of integers, in any format\n"
        "that `anyn stats` reads. Colour against gray is made gray, and 16 bits against 8 are\n"
        "scaled. An option for reading is for both, unless its value starts with a: for SAMPLE\n"
        "or b: for IMAGE. Only work that repays starting a GPU goes to one. The exit status is\n"
        "0 if there is a match, 1 if none is as good as --threshold, and 2 for an error.\n",
    .examples = "  anyn find button.png screen.png\n"
                "  anyn find coin.png level.png --top all --threshold 0 --mark coins.png\n"
                "  anyn find logo.png photo.jpg --metric ncc --threshold 0.9 --json\n"
                "  anyn find icon.png screen.png --metric equal --threshold 95%\n"
                "  anyn find patch.npy frame.bin --dtype b:u16 --shape b:1080x1920\n",
    .options = {{find_settings, &request.rule},
                {picture_settings, &request},
                {reading_settings, &request.reading, sided_reading_apply}},
    .run = run,
};
