#include "jobs/devices/devices.h"

#include "core/plural.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/json.h"
#include "jobs/shared/names.h"

/* "9.0" */
static struct digits version_text(int major, int minor)
{
    struct digits out;
    snprintf(out.text, sizeof out.text, "%d.%d", major, minor);
    return out;
}

static struct digits cuda_version(const anyn_gpu_info *gpu)
{
    return version_text(gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
}

/* ---- Text ---------------------------------------------------------------------------------- */

static void write_extents(FILE *out, const int32_t *extents)
{
    fprintf(out, "%s x %s x %s", count_text(extents[0]).text, count_text(extents[1]).text,
            count_text(extents[2]).text);
}

static void write_gpu(FILE *out, int device, const anyn_gpu_info *gpu)
{
    fprintf(out, "%-8s", device_name(device).text);
    write_printable(out, gpu->name);
    fprintf(out, "\n  capability        %s, with a driver for CUDA %s\n",
            version_text(gpu->major, gpu->minor).text, cuda_version(gpu).text);
    fprintf(out, "  memory            %s MiB, and %s KiB of L2 cache\n",
            count_text(gpu->memory_bytes >> 20).text, count_text(gpu->l2_bytes >> 10).text);
    fprintf(out, "  multiprocessors   %d, each with %s threads, %d blocks, %s registers, ",
            gpu->multiprocessors, count_text(gpu->threads_per_multiprocessor).text,
            gpu->blocks_per_multiprocessor, count_text(gpu->registers_per_multiprocessor).text);
    fprintf(out, "%d KiB shared\n", gpu->shared_bytes_per_multiprocessor >> 10);
    fprintf(out, "  largest block     %s threads, within ",
            count_text(gpu->max_threads_per_block).text);
    write_extents(out, gpu->max_block);
    fprintf(out, ", and %d KiB shared\n  largest grid      ", gpu->shared_bytes_per_block >> 10);
    write_extents(out, gpu->max_grid);
    fprintf(out, " blocks\n  warp              %d threads\n", gpu->warp_size);
}

void devices_write_text(FILE *out, const struct devices_report *report)
{
    if (report->has_cpu)
        fprintf(out, "cpu     %s, %d thread%s\n", report->cpu.instruction_set, report->cpu.threads,
                plural(report->cpu.threads));
    for (int i = 0; i < report->gpu_count; i++)
        write_gpu(out, report->first_gpu + i, &report->gpus[i]);
    if (report->why_no_gpu[0])
        fprintf(out, "gpu     %s\n", report->why_no_gpu);
}

/* ---- JSON ---------------------------------------------------------------------------------- */

static void set_extents(struct json *json, const char *key, const int32_t *extents)
{
    json_set(json, key, json_shape(&(struct shape){3, {extents[0], extents[1], extents[2]}}));
}

static void append_gpu(struct json *json, int device, const anyn_gpu_info *gpu)
{
    json_open_record(json, NULL);
    json_set(json, "device", json_text(device_name(device).text));
    json_set(json, "name", json_text(gpu->name));
    json_set(json, "capability", json_text(version_text(gpu->major, gpu->minor).text));
    json_set(json, "driver_cuda", json_text(cuda_version(gpu).text));
    json_set(json, "memory_bytes", json_integer(gpu->memory_bytes));
    json_set(json, "l2_bytes", json_integer(gpu->l2_bytes));
    json_set(json, "multiprocessors", json_integer(gpu->multiprocessors));
    json_set(json, "threads_per_multiprocessor", json_integer(gpu->threads_per_multiprocessor));
    json_set(json, "blocks_per_multiprocessor", json_integer(gpu->blocks_per_multiprocessor));
    json_set(json, "registers_per_multiprocessor", json_integer(gpu->registers_per_multiprocessor));
    json_set(json, "shared_bytes_per_multiprocessor",
             json_integer(gpu->shared_bytes_per_multiprocessor));
    json_set(json, "max_threads_per_block", json_integer(gpu->max_threads_per_block));
    json_set(json, "shared_bytes_per_block", json_integer(gpu->shared_bytes_per_block));
    set_extents(json, "max_block", gpu->max_block);
    set_extents(json, "max_grid", gpu->max_grid);
    json_set(json, "warp_size", json_integer(gpu->warp_size));
    json_close(json);
}

void devices_write_json(FILE *out, const struct devices_report *report)
{
    struct json json;
    json_start(&json, out);
    if (json_has(&json, "cpu", report->has_cpu)) {
        json_open_record(&json, "cpu");
        json_set(&json, "instruction_set", json_text(report->cpu.instruction_set));
        json_set(&json, "threads", json_integer(report->cpu.threads));
        json_close(&json);
    }
    json_open_list(&json, "gpus");
    for (int i = 0; i < report->gpu_count; i++)
        append_gpu(&json, report->first_gpu + i, &report->gpus[i]);
    json_close(&json);
    json_set(&json, "why_no_gpu", json_if(report->why_no_gpu[0], json_text(report->why_no_gpu)));
    json_finish(&json);
}
