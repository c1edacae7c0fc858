#include "jobs/devices/devices.h"

#include "core/status.h"
#include "cuda/gpu.h"
#include "formats/buffer.h"

#include <stdlib.h>

struct device_name device_name(int device)
{
    struct device_name name = {"cpu"};
    if (device != ANYN_CPU)
        snprintf(name.text, sizeof name.text, "gpu:%d", gpu_ordinal(device));
    return name;
}

anyn_status check_device(int device)
{
    anyn_gpu_info unwanted;
    return device >= ANYN_GPU(0) ? anyn_gpu_describe(device, &unwanted) : ANYN_OK;
}

static anyn_status describe_gpus(struct devices_report *report)
{
    report->gpus = calloc(report->gpu_count, sizeof *report->gpus);
    if (!report->gpus)
        return out_of_memory();
    for (int i = 0; i < report->gpu_count; i++)
        TRY(anyn_gpu_describe(report->first_gpu + i, &report->gpus[i]));
    return ANYN_OK;
}

anyn_status devices_run(int device, struct devices_report *report)
{
    bool one_gpu = device >= ANYN_GPU(0);
    *report = (struct devices_report){
        .has_cpu = !one_gpu,
        .first_gpu = one_gpu ? device : ANYN_GPU(0),
        .gpu_count = one_gpu,
    };
    TRY(anyn_cpu_describe(&report->cpu));
    if (device == ANYN_AUTO && anyn_gpu_count(&report->gpu_count) != ANYN_OK)
        snprintf(report->why_no_gpu, sizeof report->why_no_gpu, "%s", anyn_message());

    anyn_status status = report->gpu_count != 0 ? describe_gpus(report) : ANYN_OK;
    if (status != ANYN_OK)
        devices_free(report);
    return status;
}

void devices_free(struct devices_report *report)
{
    free(report->gpus);
}
