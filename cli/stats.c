#include "jobs/stats/stats.h"

#include "cli/command.h"
#include "cli/progress_bar.h"

static struct reading reading;
static struct axis_list axes;
static struct histogram_request histogram;

static enum exit_status run(const struct invocation *call)
{
    struct progress_bar bar;
    struct stats_request request = {
        .paths = call->operands,
        .path_count = call->operand_count,
        .reading = reading,
        .histogram = histogram,
        .axes = axes,
        .device = call->device,
        .listener = progress_bar_start(&bar),
        .team = call->team,
    };
    struct stats_report report;
    anyn_status status = stats_run(&request, &report);
    progress_bar_clear(&bar);
    if (status != ANYN_OK)
        return complain();

    if (team_is_led_here(call->team))
        (call->json ? stats_write_json : stats_write_text)(stdout, &report);
    stats_free(&report);
    return EXIT_YES;
}

const struct command stats_command = {
    .name = "stats",
    .summary = "the min, max, exact sum, mean and std of arrays in files",
    .operands = "FILE...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .details = "Prints the min and max of each array and where they are, and its exact sum, mean\n"
               "and standard deviation; for a file of several arrays, one line each. NaNs are\n"
               "counted and skipped. A FILE is npy, npz, safetensors, a checkpoint's index or\n"
               "folder, PNG, JPEG, TIFF, PNM, PFM, a table of text, raw numbers of the type that\n"
               "--dtype gives, or - for standard input. The work is done on the CPU unless\n"
               "--device names a GPU; the answers are the same.\n",
    .examples = "  anyn stats data.npy\n"
                "  anyn stats before.png after.png --device gpu --json\n"
                "  anyn stats data.npy --histogram\n"
                "  anyn stats photo.png --axis 0,1\n"
                "  anyn stats model/ --array '*.bias'\n"
                "  anyn stats results.csv --array loss --skip-lines 1-2\n"
                "  anyn stats frame.bin --dtype u16 --shape 1080x1920 --endian big --offset 2^10\n"
                "  zcat weights.bin.gz | anyn stats - --dtype bf16\n",
    .options = {{axis_settings, &axes},
                {histogram_settings, &histogram},
                {reading_settings, &reading}},
    .run = run,
};
