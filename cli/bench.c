#include "jobs/bench/bench.h"

#include "cli/command.h"
#include "formats/buffer.h"
#include "jobs/devices/devices.h"

static struct bench_request request;

/* The text is printed as it comes, since each device takes a while. */
static anyn_status run_each(const struct invocation *call, struct bench_report *reports, int gpus)
{
    for (int i = 0; i <= gpus; i++) {
        request.device = i != 0 ? ANYN_GPU(i - 1) : device_for_files(call->device);
        TRY(bench_run(request, &reports[i]));
        if (!call->json)
            bench_write_text(stdout, &reports[i]);
    }
    if (call->json)
        bench_write_json(stdout, reports, 1 + gpus);
    return ANYN_OK;
}

/* With no device named, that is the CPU and then every GPU. */
static enum exit_status run(const struct invocation *call)
{
    int gpus = 0;
    if (call->device == ANYN_AUTO)
        (void)anyn_gpu_count(&gpus);
    struct bench_report *reports = calloc(1 + gpus, sizeof *reports);
    anyn_status status = reports ? run_each(call, reports, gpus) : out_of_memory();
    free(reports);
    return status == ANYN_OK ? EXIT_YES : complain();
}

const struct command bench_command = {
    .name = "bench",
    .summary = "this machine's memory speed, and each operation as a share of it",
    .details = "Times a loop that only reads, and then each operation, on the CPU and every GPU.\n"
               "Each figure is the best of five runs, from the call until the work is done.\n",
    .examples = "  anyn bench\n"
                "  anyn bench --device gpu --bytes 2^28\n",
    .options = {{bench_settings, &request}},
    .run = run,
};
