/* What this machine can compute on. */
#ifndef ANYN_JOBS_DEVICES_DEVICES_H
#define ANYN_JOBS_DEVICES_DEVICES_H

#include "core/status.h"

#include <stdbool.h>
#include <stdio.h>

/* "cpu" or "gpu:N" */
struct device_name {
    char text[16];
};
struct device_name device_name(int device);

/* A file is in host memory already, and a CUDA context takes 200 ms to start. */
static inline int device_for_files(int asked_for)
{
    return asked_for == ANYN_AUTO ? ANYN_CPU : asked_for;
}

/* Fails, saying why, for a GPU that cannot be used. Any other choice leaves CUDA unstarted. */
anyn_status check_device(int device);

struct devices_report {
    bool has_cpu;
    anyn_cpu_info cpu;
    anyn_gpu_info *gpus;
    int first_gpu, gpu_count;       /* gpus[i] describes the device first_gpu + i */
    char why_no_gpu[MESSAGE_BYTES]; /* empty unless GPUs were looked for and none can be used */
};

/* Describes one device, or all for ANYN_AUTO. A failure leaves no report. */
anyn_status devices_run(int device, struct devices_report *report);
void devices_free(struct devices_report *report);

void devices_write_text(FILE *out, const struct devices_report *report);
void devices_write_json(FILE *out, const struct devices_report *report);

#endif
