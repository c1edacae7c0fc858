#include "jobs/plan/plan.h"

#include "server/endpoint.h"

static anyn_status run(const struct call *call)
{
    struct plan_request request = *(const struct plan_request *)call->request;
    struct plan_report report;
    request.device = call->device;
    TRY(set_count(&request.count, operand_value(call, 0)));
    TRY(plan_run(&request, &report));
    (call->format == AS_JSON ? plan_write_json : plan_write_text)(call->reply->out, &report);
    return ANYN_OK;
}

const struct endpoint plan_endpoint = {
    .path = "/api/plan",
    .summary = "A grid and block for N elements, or what is wrong with yours",
    .example = "'URL?n=50000&grid=48&block=1024'",
    .schema = "Plan",
    .operands = {{"n", "the number of elements"}},
    .groups = {{plan_settings}},
    .request_bytes = sizeof(struct plan_request),
    .run = run,
};
