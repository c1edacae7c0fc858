/* Counts the primes in each array of a file. */
#include "core/dtype.h"
#include "cpu/threads.h"
#include "formats/blame.h"
#include "jobs/devices/devices.h"
#include "jobs/primes/primes.h"
#include "jobs/shared/names.h"
#include "jobs/shared/scan.h"

enum {
    /* Half a second of a core's work, which is more than it costs to start CUDA. */
    BYTES_WORTH_A_GPU = 128 << 20,
    /* A millisecond of it. Testing is far slower than reading, so even a stream keeps many busy. */
    BYTES_WORTH_A_WORKER = 256 << 10,
    MOST_WORKERS = 32
};

static anyn_status test_chunk(void *options, struct chunk chunk, unsigned worker)
{
    (void)worker;
    anyn_primes found;
    TRY(anyn_primes_test(chunk.data[0], chunk.count, chunk.item->arrays[0]->dtype, NULL, &found,
                         options));
    *(_Atomic uint64_t *)chunk.item->owner += found.count;
    return ANYN_OK;
}

static anyn_status check_is_integers(const struct array *array)
{
    if (!is_float(array->dtype) && array->dtype != ANYN_BOOL)
        return ANYN_OK;
    return FAIL(ANYN_INVALID, "holds %s, and only integers can be prime%s",
                anyn_dtype_name(array->dtype), array->name ? "; choose arrays with --array" : "");
}

static anyn_status plan_route(struct route *route, struct file_primes *report)
{
    struct array_file *file = &report->file;
    for (size_t i = 0; i < file->array_count; i++) {
        struct array *array = &file->arrays[i];
        if (array->not_numbers)
            continue;
        TRY(blame(array->name, check_is_integers(array)));
        route->items[route->item_count++] =
            (struct item){.arrays = {array}, .owner = (void *)&report->counts[i]};
    }
    if (route->item_count == 0)
        return FAIL(ANYN_INVALID, "holds no integers, only %s", array_content(file->arrays).text);
    return ANYN_OK;
}

static int device_for(int asked_for, uint64_t bytes)
{
    if (asked_for != ANYN_AUTO)
        return asked_for;
    bool is_long = bytes != UNKNOWN_SIZE && bytes / thread_count() > BYTES_WORTH_A_GPU;
    return is_long && check_device(ANYN_GPU(0)) == ANYN_OK ? ANYN_GPU(0) : ANYN_CPU;
}

static anyn_status test_arrays(const struct primes_request *request, struct file_primes *report,
                               struct item *items)
{
    struct route route = {.files = {&report->file}, .items = items};
    TRY(plan_route(&route, report));
    uint64_t bytes = route_bytes(&route);
    report->device = device_for(request->device, bytes);

    anyn_options options = worker_options(report->device);
    struct scanner scanner = {.device = report->device,
                              .listener = request->listener,
                              .progress = {.inputs = 1, .total = bytes}};
    unsigned workers = report->device == ANYN_CPU
                           ? threads_for(bytes / BYTES_WORTH_A_WORKER + 1, MOST_WORKERS)
                           : scan_workers(&scanner, &route);
    anyn_status status = scan(&scanner, &route, workers, test_chunk, &options);
    scanner_free(&scanner);
    return status == ANYN_OK ? array_file_finish(&report->file) : status;
}

static anyn_status test_file(const struct primes_request *request, const struct reading *reading,
                             struct file_primes *report)
{
    struct array_file *file = &report->file;
    TRY(array_file_open(file, report->path, reading));
    struct item *items = calloc(file->array_count, sizeof *items);
    report->counts = calloc(file->array_count, sizeof *report->counts);
    anyn_status status =
        items && report->counts ? test_arrays(request, report, items) : out_of_memory();
    free(items);
    return status;
}

anyn_status primes_test_file(const struct primes_request *request, const char *path,
                             const struct reading *reading, struct file_primes *report)
{
    *report = (struct file_primes){.path = path};
    TRY(check_device(request->device));
    anyn_status status = blame(input_name(path), test_file(request, reading, report));
    if (status != ANYN_OK)
        file_primes_free(report);
    return status;
}

void file_primes_free(struct file_primes *report)
{
    array_file_free(&report->file);
    free((void *)report->counts);
}
