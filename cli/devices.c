#include "jobs/devices/devices.h"

#include "cli/command.h"

static enum exit_status run(const struct invocation *call)
{
    struct devices_report report;
    if (devices_run(call->device, &report) != ANYN_OK)
        return complain();
    (call->json ? devices_write_json : devices_write_text)(stdout, &report);
    devices_free(&report);
    return EXIT_YES;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "the CPU and each GPU, with their limits",
    .details =
        "Prints the CPU's instruction set and threads, and each GPU's limits or the reason\n"
        "that none can be used. With --device it prints that one, and fails if it is absent.\n",
    .examples = "  anyn devices\n"
                "  anyn devices --device gpu:1 --json\n",
    .run = run,
};
