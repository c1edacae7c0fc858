#include "jobs/stats.h"

#include "core/status.h"
#include "jobs/devices.h"
#include "jobs/names.h"
#include "jobs/scan.h"

#include <stdlib.h>

struct reduction {
    const struct array *array;
    anyn_options options;
    anyn_partial *partials; /* one for each worker */
    unsigned workers;
};

static anyn_status add_chunk(void *context, struct chunk chunk, unsigned worker)
{
    const struct reduction *reduction = context;
    const struct shape *shape = &reduction->array->shape;
    anyn_partial *partial = &reduction->partials[worker];
    if (reduction->array->fortran_order)
        return anyn_partial_add_fortran(partial, chunk.data, chunk.count, chunk.first,
                                        shape->extents, shape->axes, &reduction->options);
    return anyn_partial_add(partial, chunk.data, chunk.count, chunk.first, &reduction->options);
}

static anyn_status reduce(struct reduction *reduction, struct scanner *scanner,
                          struct source *source, anyn_result *result)
{
    const struct array *array = reduction->array;
    anyn_partial *partials = reduction->partials;
    for (unsigned i = 0; i < reduction->workers; i++)
        TRY(anyn_partial_start(&partials[i], array->dtype, ANYN_STATS, &reduction->options));
    TRY(scan(scanner, array, source, reduction->workers, add_chunk, reduction));
    for (unsigned i = 1; i < reduction->workers; i++)
        TRY(anyn_partial_merge(&partials[0], &partials[i]));
    anyn_status status = anyn_partial_finish(&partials[0], result);
    return status == ANYN_EMPTY ? ANYN_OK : status;
}

static anyn_status measure_array(struct scanner *scanner, const struct array *array,
                                 struct source *source, anyn_result *result)
{
    struct reduction reduction = {
        .array = array,
        .options = {.device = scanner->device, .threads = 1, .skip_nan = true},
        .workers = scan_workers(scanner, array, source),
    };
    reduction.partials = calloc(reduction.workers, sizeof *reduction.partials);
    if (!reduction.partials)
        return FAIL(ANYN_NO_MEMORY, "out of memory");
    anyn_status status = reduce(&reduction, scanner, source, result);
    free(reduction.partials);
    return status;
}

static anyn_status check_has_numbers(const struct array_file *file)
{
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            return ANYN_OK;
    return FAIL(ANYN_INVALID, "holds no numbers, only %s", file->arrays[0].not_numbers);
}

static anyn_status measure_file(struct scanner *scanner, const struct reading *reading,
                                struct file_stats *stats)
{
    struct array_file *file = &stats->file;
    TRY(array_file_open(file, stats->path, reading));
    TRY(check_has_numbers(file));
    stats->results = calloc(file->array_count, sizeof *stats->results);
    if (!stats->results)
        return FAIL(ANYN_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            TRY(measure_array(scanner, &file->arrays[i], &file->source, &stats->results[i]));
    return array_file_finish(file);
}

static anyn_status check_paths(const struct stats_request *request)
{
    size_t standard_inputs = 0;
    for (size_t i = 0; i < request->path_count; i++)
        standard_inputs += is_standard_input(request->paths[i]);
    if (standard_inputs > 1)
        return FAIL(ANYN_INVALID, "standard input can be read only once");
    return ANYN_OK;
}

anyn_status stats_run(const struct stats_request *request, struct stats_report *report)
{
    /* A file is in host memory already, and a CUDA context takes 200 ms to start. */
    *report =
        (struct stats_report){.device = request->device == ANYN_AUTO ? ANYN_CPU : request->device};
    TRY(check_paths(request));
    TRY(check_device(report->device));
    report->files = calloc(request->path_count, sizeof *report->files);
    if (!report->files)
        return FAIL(ANYN_NO_MEMORY, "out of memory");

    struct scanner scanner = {.device = report->device, .listener = request->listener};
    anyn_status status = ANYN_OK;
    for (size_t i = 0; i < request->path_count && status == ANYN_OK; i++) {
        struct file_stats *stats = &report->files[report->file_count++];
        stats->path = request->paths[i];
        scanner.progress = (struct progress){.input = i, .inputs = request->path_count};
        status = blame(input_name(stats->path), measure_file(&scanner, &request->reading, stats));
    }
    scanner_free(&scanner);
    if (status != ANYN_OK)
        stats_free(report);
    return status;
}

void stats_free(struct stats_report *report)
{
    for (size_t i = 0; i < report->file_count; i++) {
        array_file_free(&report->files[i].file);
        free(report->files[i].results);
    }
    free(report->files);
}
