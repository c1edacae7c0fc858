#include "jobs/devices/devices.h"

#include "server/endpoint.h"

static anyn_status run(const struct call *call)
{
    struct devices_report report;
    TRY(devices_run(call->device, &report));
    (call->format == AS_JSON ? devices_write_json : devices_write_text)(call->reply->out, &report);
    devices_free(&report);
    return ANYN_OK;
}

const struct endpoint devices_endpoint = {
    .path = "/api/devices",
    .summary = "The CPU and each GPU, with their limits",
    .example = "URL",
    .schema = "Devices",
    .run = run,
};
