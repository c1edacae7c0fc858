#include "jobs/stats/stats.h"

#include "server/endpoint.h"

static anyn_status run(const struct call *call)
{
    struct stats_request request = *(const struct stats_request *)call->request;
    request.paths = operand_values(call, 0);
    request.path_count = operand_count(call, 0);
    request.reading.supplier = call->uploads;
    request.device = call->device;
    request.listener = call->listener;
    struct stats_report report;
    TRY(stats_run(&request, &report));
    (call->format == AS_JSON ? stats_write_json : stats_write_text)(call->reply->out, &report);
    stats_free(&report);
    return ANYN_OK;
}

/* A file of a few bytes can have any number of empty lines, or many arrays with many bins each. */
static uint128 weigh(const void *context, const struct array *array)
{
    const struct stats_request *request = context;
    uint128 lines = request->axes.count != 0 ? along_line_count(&request->axes, &array->shape) : 0;
    return (lines * ALONG_FIGURES + 2 * (uint128)request->histogram.bins) * sizeof(double);
}

const struct endpoint stats_endpoint = {
    .path = "/api/stats",
    .summary = "The min, max, exact sum, mean and std of each array in some files",
    .example = "-F file=@data.npy 'URL?histogram'",
    .schema = "Stats",
    .takes_files = true,
    .operands = {{"file", "in any format that anyn reads", .may_repeat = true}},
    .groups = {{axis_settings, offsetof(struct stats_request, axes)},
               {histogram_settings, offsetof(struct stats_request, histogram)},
               {reading_settings, offsetof(struct stats_request, reading)}},
    .request_bytes = sizeof(struct stats_request),
    .weigh = weigh,
    .run = run,
};
