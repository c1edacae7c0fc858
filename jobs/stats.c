#include "jobs/stats.h"

#include "formats/blame.h"
#include "jobs/devices.h"
#include "jobs/names.h"
#include "jobs/scan.h"

#include <pthread.h>

/* What one worker has seen of the array that it is on. */
struct share {
    anyn_partial partial;
    size_t array;
    uint64_t count;
};

struct reduction {
    struct file_stats *stats;
    anyn_options options;
    struct share *shares; /* one for each worker */
    unsigned workers;

    pthread_mutex_t lock;  /* guards what follows */
    anyn_partial **merged; /* for each array: NULL unless workers have split it */
};

static anyn_status start(const struct reduction *reduction, anyn_partial *partial, size_t array)
{
    return anyn_partial_start(partial, reduction->stats->file.arrays[array].dtype, ANYN_STATS,
                              &reduction->options);
}

static anyn_status finish(const struct reduction *reduction, const anyn_partial *partial,
                          size_t array)
{
    anyn_status status = anyn_partial_finish(partial, &reduction->stats->results[array]);
    return status == ANYN_EMPTY ? ANYN_OK : status;
}

static anyn_status merge_into(anyn_partial **merged, const anyn_partial *partial)
{
    if (*merged)
        return anyn_partial_merge(*merged, partial);
    *merged = malloc(sizeof **merged);
    if (!*merged)
        return out_of_memory();
    **merged = *partial;
    return ANYN_OK;
}

/* A small array is one worker's alone, and is finished with no lock and no memory of its own. */
static anyn_status hand_in(struct reduction *reduction, struct share *share)
{
    uint64_t count = share->count;
    share->count = 0;
    if (count == 0)
        return ANYN_OK;
    if (count == reduction->stats->file.arrays[share->array].count)
        return finish(reduction, &share->partial, share->array);
    pthread_mutex_lock(&reduction->lock);
    anyn_status status = merge_into(&reduction->merged[share->array], &share->partial);
    pthread_mutex_unlock(&reduction->lock);
    return status;
}

static anyn_status add_chunk(void *context, struct chunk chunk, unsigned worker)
{
    struct reduction *reduction = context;
    struct share *share = &reduction->shares[worker];
    if (share->count == 0 || share->array != chunk.array) {
        TRY(hand_in(reduction, share));
        TRY(start(reduction, &share->partial, chunk.array));
        share->array = chunk.array;
    }
    share->count += chunk.count;
    const struct array *array = &reduction->stats->file.arrays[chunk.array];
    if (array->fortran_order)
        return anyn_partial_add_fortran(&share->partial, chunk.data, chunk.count, chunk.first,
                                        array->shape.extents, array->shape.axes,
                                        &reduction->options);
    return anyn_partial_add(&share->partial, chunk.data, chunk.count, chunk.first,
                            &reduction->options);
}

static anyn_status reduce(struct reduction *reduction, struct scanner *scanner)
{
    struct array_file *file = &reduction->stats->file;
    TRY(scan(scanner, file, reduction->workers, add_chunk, reduction));
    for (unsigned i = 0; i < reduction->workers; i++)
        TRY(hand_in(reduction, &reduction->shares[i]));
    TRY(array_file_finish(file));

    for (size_t i = 0; i < file->array_count; i++) {
        if (reduction->merged[i]) {
            TRY(finish(reduction, reduction->merged[i], i));
        } else if (file->arrays[i].count == 0) {
            anyn_partial nothing;
            TRY(start(reduction, &nothing, i));
            TRY(finish(reduction, &nothing, i));
        }
    }
    return ANYN_OK;
}

static anyn_status check_has_numbers(const struct array_file *file)
{
    for (size_t i = 0; i < file->array_count; i++)
        if (!file->arrays[i].not_numbers)
            return ANYN_OK;
    return FAIL(ANYN_INVALID, "holds no numbers, only %s",
                array_content(&file->arrays[file->array_count - 1]).text);
}

static anyn_status measure_file(struct scanner *scanner, const struct reading *reading,
                                struct file_stats *stats)
{
    struct array_file *file = &stats->file;
    TRY(array_file_open(file, stats->path, reading));
    if (reading->arrays.count != 0 && !file->arrays[0].name)
        return FAIL(ANYN_INVALID, "its array has no name for --array to choose by");
    TRY(check_has_numbers(file));

    struct reduction reduction = {
        .stats = stats,
        .options = {.device = scanner->device, .threads = 1, .skip_nan = true},
        .workers = scan_workers(scanner, file),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .merged = calloc(file->array_count, sizeof(anyn_partial *)),
    };
    reduction.shares = calloc(reduction.workers, sizeof *reduction.shares);
    stats->results = calloc(file->array_count, sizeof *stats->results);
    bool has_memory = reduction.merged && reduction.shares && stats->results;
    anyn_status status = has_memory ? reduce(&reduction, scanner) : out_of_memory();
    for (size_t i = 0; has_memory && i < file->array_count; i++)
        free(reduction.merged[i]);
    free(reduction.merged);
    free(reduction.shares);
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

anyn_status stats_run(const struct stats_request *request, struct stats_report *report)
{
    /* A file is in host memory already, and a CUDA context takes 200 ms to start. */
    *report =
        (struct stats_report){.device = request->device == ANYN_AUTO ? ANYN_CPU : request->device};
    TRY(check_paths(request));
    TRY(check_device(report->device));
    report->files = calloc(request->path_count, sizeof *report->files);
    if (!report->files)
        return out_of_memory();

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
