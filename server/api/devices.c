#include "jobs/devices/devices.h"

#include "server/endpoint.h"

static anyn_status run(const struct call *call)
{
    struct devices_report report;
    TRY(devices_run(call->device, &report));
    if (call->format == AS_JSON)
        json_print(call->reply->out, devices_json(&report));
    else
        devices_write_text(call->reply->out, &report);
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
