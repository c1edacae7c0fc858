#include "jobs/stats/stats.h"

#include "core/dtype.h"
#include "formats/blame.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/fold.h"
#include "jobs/shared/names.h"
#include "jobs/stats/along_team.h"
#include "jobs/stats/team.h"

struct measuring {
    anyn_options options;
    struct file_stats *stats;
};

static anyn_status start(void *context, void *partial, const struct item *item)
{
    const struct measuring *measuring = context;
    return anyn_partial_start(partial, item->arrays[0]->dtype, ANYN_STATS, &measuring->options);
}

static inline void copy_alternate(char *to, const char *from, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + 2 * i * size, size);
}

/* In Fortran order the last axis varies slowest, but a complex number's parts lie side by side. So
 * a chunk's real parts and its imaginary parts are each added as a chunk of their own. */
static anyn_status add_parts(const anyn_options *options, anyn_partial *partial, struct chunk pairs)
{
    const struct array *array = pairs.item->arrays[0];
    for (int part = 0; part < 2; part++) {
        uint64_t count = pairs.count / 2;
        const char *from = (const char *)pairs.data[0] + part * size_of(array->dtype);
        if (array->dtype == ANYN_F32)
            copy_alternate(pairs.spare, from, count, sizeof(float));
        else
            copy_alternate(pairs.spare, from, count, sizeof(double));
        TRY(anyn_partial_add_fortran(partial, pairs.spare, count,
                                     (pairs.first + part * array->count) / 2, array->shape.extents,
                                     array->shape.axes, options));
    }
    return ANYN_OK;
}

static anyn_status add(void *context, void *partial, struct chunk chunk)
{
    const struct measuring *measuring = context;
    const anyn_options *options = &measuring->options;
    const struct file_stats *stats = measuring->stats;
    const struct array *array = chunk.item->arrays[0];
    if (stats->histograms)
        TRY(histogram_add(&stats->histograms[array - stats->file.arrays], chunk, options->device));
    if (!array->fortran_order)
        return anyn_partial_add(partial, chunk.data[0], chunk.count, chunk.first, options);
    if (array->is_complex)
        return add_parts(options, partial, chunk);
    return anyn_partial_add_fortran(partial, chunk.data[0], chunk.count, chunk.first,
                                    array->shape.extents, array->shape.axes, options);
}

static anyn_status merge(void *partial, const void *other)
{
    return anyn_partial_merge(partial, other);
}

static anyn_status finish(const void *partial, const struct item *item)
{
    anyn_status status = anyn_partial_finish(partial, item->owner);
    return status == ANYN_EMPTY ? ANYN_OK : status;
}

static anyn_status reduce(struct scanner *scanner, const struct histogram_request *histogram,
                          struct file_stats *stats, struct item *items)
{
    static const struct reducer reducer = {sizeof(anyn_partial), start, add, merge, finish};
    struct array_file *file = &stats->file;
    struct route route = {.files = {file}, .items = items};
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            items[route.item_count++] =
                (struct item){.arrays = {&file->arrays[i]}, .owner = &stats->results[i]};
    struct measuring measuring = {worker_options(scanner->device), stats};
    measuring.options.skip_nan = true;
    if (wants_histogram(histogram))
        TRY(histograms_start(&stats->histograms, histogram, &route));
    TRY(fold(scanner, &route, &reducer, &measuring));
    TRY(team_add(scanner->team, stats->results, file->array_count * sizeof *stats->results));
    if (wants_histogram(histogram)) {
        TRY(histograms_finish(stats->histograms, histogram, &route, stats->results, scanner));
        TRY(stats_add_histograms(scanner->team, stats));
    }
    return array_file_finish(file);
}

static anyn_status check_has_numbers(const struct array_file *file)
{
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            return ANYN_OK;
    return FAIL(ANYN_INVALID, "holds no numbers, only %s",
                array_content(&file->arrays[file->array_count - 1]).text);
}

/* `matches` gathers the patterns that have matched in any file. */
static anyn_status measure_file(struct scanner *scanner, const struct stats_request *request,
                                struct file_stats *stats, uint64_t *matches)
{
    const struct reading *reading = &request->reading;
    struct array_file *file = &stats->file;
    TRY(array_file_open(file, stats->path, reading));
    *matches |= array_file_matches(file, &reading->arrays);
    bool is_last = scanner->progress.input + 1 == scanner->progress.inputs;
    if (is_last)
        TRY(array_file_check_matches(file, &reading->arrays, *matches));
    TRY(check_has_numbers(file));
    if (request->axes.count != 0) {
        stats->alongs = calloc(file->array_count, sizeof *stats->alongs);
        if (!stats->alongs)
            return out_of_memory();
        return (scanner->team ? along_measure_shared : along_measure)(stats->alongs, &request->axes,
                                                                      file, scanner);
    }

    struct item *items = calloc(file->array_count, sizeof *items);
    stats->results = calloc(file->array_count, sizeof *stats->results);
    anyn_status status = items && stats->results
                             ? reduce(scanner, &request->histogram, stats, items)
                             : out_of_memory();
    free(items);
    return status;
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

static anyn_status measure_files(struct scanner *scanner, const struct stats_request *request,
                                 struct stats_report *report, uint64_t *readers)
{
    struct team *team = request->team;
    uint64_t matches = 0;
    TRY(stats_deal_files(request, readers));
    for (size_t i = 0; i < request->path_count; i++) {
        struct file_stats *stats = &report->files[report->file_count++];
        *stats = (struct file_stats){.path = request->paths[i], .file.source.descriptor = -1};
        scanner->progress = (struct progress){.input = i, .inputs = request->path_count};
        scanner->team = readers[i] == EVERY_RANK ? team : NULL;
        if (team)
            team->input = i;
        if (!team || scanner->team || readers[i] == team->rank)
            TRY(blame(input_name(stats->path), measure_file(scanner, request, stats, &matches)));
        if (i + 2 == request->path_count && request->reading.arrays.count != 0)
            TRY(stats_join_matches(team, &matches));
    }
    return stats_collect(team, report, readers);
}

anyn_status stats_run(const struct stats_request *request, struct stats_report *report)
{
    *report = (struct stats_report){.device = device_for_files(request->device)};
    TRY(check_paths(request));
    if (request->axes.count != 0 && wants_histogram(&request->histogram))
        return FAIL(ANYN_INVALID, "a histogram is of a whole array, so it cannot go with --axis");
    TRY(check_device(report->device));
    report->files = calloc(request->path_count, sizeof *report->files);
    if (!report->files)
        return out_of_memory();

    uint64_t *readers = calloc(request->path_count, sizeof *readers);
    struct scanner scanner = {.device = report->device, .listener = request->listener};
    anyn_status status =
        readers ? measure_files(&scanner, request, report, readers) : out_of_memory();
    scanner_free(&scanner);
    free(readers);
    if (status != ANYN_OK)
        stats_free(report);
    return status;
}

void stats_free(struct stats_report *report)
{
    for (size_t i = 0; i < report->file_count; i++) {
        histograms_free(report->files[i].histograms, report->files[i].file.array_count);
        alongs_free(report->files[i].alongs, report->files[i].file.array_count);
        array_file_free(&report->files[i].file);
        free(report->files[i].results);
    }
    free(report->files);
    free(report->received.data);
}
