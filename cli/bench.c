#include "jobs/bench/bench.h"

#include "cli/command.h"

static struct bench_request request;

/* With no device named, that is the CPU and then every GPU. */
static enum exit_status run(const struct invocation *call)
{
    int gpus = 0;
    if (call->device == ANYN_AUTO)
        (void)anyn_gpu_count(&gpus);
    json_object *reports = json_list();
    for (int gpu = -1; gpu < gpus; gpu++) {
        struct bench_report report;
        request.device = gpu >= 0                    ? ANYN_GPU(gpu)
                         : call->device == ANYN_AUTO ? ANYN_CPU
                                                     : call->device;
        if (bench_run(request, &report) != ANYN_OK) {
            json_object_put(reports);
            return complain();
        }
        if (call->json)
            json_append(reports, bench_json(&report));
        else
            bench_write_text(stdout, &report);
    }
    json_object *whole = json_record();
    json_set(whole, "devices", reports);
    if (call->json)
        json_print(stdout, whole);
    else
        json_object_put(whole);
    return EXIT_YES;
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
