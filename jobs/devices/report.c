#include "jobs/devices/devices.h"

#include "core/plural.h"
#include "jobs/shared/digits.h"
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

static json_object *extents_json(const int32_t *extents)
{
    return json_shape(&(struct shape){3, {extents[0], extents[1], extents[2]}});
}

static json_object *gpu_json(int device, const anyn_gpu_info *gpu)
{
    json_object *entry = json_record();
    json_set(entry, "device", json_text(device_name(device).text));
    json_set(entry, "name", json_text(gpu->name));
    json_set(entry, "capability", json_text(version_text(gpu->major, gpu->minor).text));
    json_set(entry, "driver_cuda", json_text(cuda_version(gpu).text));
    json_set(entry, "memory_bytes", json_integer(gpu->memory_bytes));
    json_set(entry, "l2_bytes", json_integer(gpu->l2_bytes));
    json_set(entry, "multiprocessors", json_integer(gpu->multiprocessors));
    json_set(entry, "threads_per_multiprocessor", json_integer(gpu->threads_per_multiprocessor));
    json_set(entry, "blocks_per_multiprocessor", json_integer(gpu->blocks_per_multiprocessor));
    json_set(entry, "registers_per_multiprocessor",
             json_integer(gpu->registers_per_multiprocessor));
    json_set(entry, "shared_bytes_per_multiprocessor",
             json_integer(gpu->shared_bytes_per_multiprocessor));
    json_set(entry, "max_threads_per_block", json_integer(gpu->max_threads_per_block));
    json_set(entry, "shared_bytes_per_block", json_integer(gpu->shared_bytes_per_block));
    json_set(entry, "max_block", extents_json(gpu->max_block));
    json_set(entry, "max_grid", extents_json(gpu->max_grid));
    json_set(entry, "warp_size", json_integer(gpu->warp_size));
    return entry;
}

static json_object *cpu_json(const anyn_cpu_info *cpu)
{
    json_object *entry = json_record();
    json_set(entry, "instruction_set", json_text(cpu->instruction_set));
    json_set(entry, "threads", json_integer(cpu->threads));
    return entry;
}

json_object *devices_json(const struct devices_report *report)
{
    json_object *gpus = json_list();
    for (int i = 0; i < report->gpu_count; i++)
        json_append(gpus, gpu_json(report->first_gpu + i, &report->gpus[i]));
    json_object *root = json_record();
    json_set(root, "cpu", report->has_cpu ? cpu_json(&report->cpu) : NULL);
    json_set(root, "gpus", gpus);
    json_set(root, "why_no_gpu", report->why_no_gpu[0] ? json_text(report->why_no_gpu) : NULL);
    return root;
}
