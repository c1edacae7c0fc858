/* The calls that find a sample in an image. They choose a device, and bring the arrays to the CPU
 * if that is where the work is. */
#include "core/gpu_choice.h"
#include "cpu/float_mode.h"
#include "find/checks.h"
#include "find/rule.h"

#include <math.h>
#include <stdlib.h>

/* ---- The choice of device ------------------------------------------------------------------ */

static struct work work_of(const struct find_job *job)
{
    enum { WARM_GPU_NANOSECONDS = 60000, BYTES_PER_NANOSECOND = 8 };
    uint64_t moving = (packed_bytes(&job->image) + map_bytes(job)) / BYTES_PER_NANOSECOND;
    return (struct work){(uint64_t)fmin(find_cpu_nanoseconds(job), 1e18),
                         moving + WARM_GPU_NANOSECONDS, find_warm_up, find_is_warm};
}

/* A small card with slow f64 has no quick way with a large sample, where the CPU has. */
static int device_for(const struct find_job *job, const anyn_options *options)
{
    if (options->device != ANYN_AUTO)
        return ANYN_CPU;
    struct work work = work_of(job);
    int device = device_worth_using(work, options->stream);
    return device != ANYN_CPU && is_correlation(job->metric) &&
                   find_gpu_nanoseconds(job, device) > (double)work.on_cpu
               ? ANYN_CPU
               : device;
}

/* ---- On the CPU ---------------------------------------------------------------------------- */

/* Gives host memory for an array that is in device memory, and otherwise NULL. */
static anyn_status stand_in(void **copy, const struct find_job *job, int array, size_t bytes)
{
    if (job->placement.memories[array].kind != MEMORY_DEVICE)
        return ANYN_OK;
    *copy = malloc(bytes);
    return *copy ? ANYN_OK : out_of_host_memory();
}

static anyn_status fetch(anyn_image *image, void **copy, const struct find_job *job, int array)
{
    TRY(stand_in(copy, job, array, packed_bytes(image)));
    return *copy ? image_move(image, *copy, &job->placement) : ANYN_OK;
}

static anyn_status run_on_copies(struct find_job *job, void *copies[MAX_ARRAYS])
{
    void *map = job->map;
    /* The stream's earlier work may still be using the arrays. */
    if (job->placement.gpu != ANYN_CPU)
        TRY(anyn_synchronize(job->placement.gpu, job->placement.stream));
    TRY(fetch(&job->sample, &copies[SAMPLE_ARRAY], job, SAMPLE_ARRAY));
    TRY(fetch(&job->image, &copies[IMAGE_ARRAY], job, IMAGE_ARRAY));
    TRY(stand_in(&copies[MAP_ARRAY], job, MAP_ARRAY, map_bytes(job)));
    if (!copies[MAP_ARRAY])
        return find_on_cpu(job);
    job->map = copies[MAP_ARRAY];
    TRY(find_on_cpu(job));
    return anyn_copy(map, job->map, map_bytes(job));
}

static anyn_status run_on_cpu(struct find_job *job)
{
    void *copies[MAX_ARRAYS] = {NULL};
    anyn_status status = run_on_copies(job, copies);
    for (int i = 0; i < MAX_ARRAYS; i++)
        free(copies[i]);
    return status;
}

/* ---- The calls ----------------------------------------------------------------------------- */

static anyn_status run_where_best(struct find_job *job, const anyn_options *options)
{
    if (job->placement.device != ANYN_CPU)
        return find_on_gpu(job);
    int gpu = device_for(job, options);
    if (gpu == ANYN_CPU)
        return run_on_cpu(job);
    struct find_job attempt = *job;
    attempt.placement.device = attempt.placement.gpu = gpu;
    anyn_status status = find_on_gpu(&attempt);
    if (status == ANYN_NO_MEMORY)
        return run_on_cpu(job);
    *job = attempt;
    return status;
}

static void lay_flat(anyn_image *column)
{
    column->width = column->height;
    column->height = 1;
    column->pitch = (int64_t)row_bytes(column);
}

/* A column with no gaps has the same bytes as a row, and so has its map. Vectors and the GPU's
 * planes run along rows, so that takes a fraction of the time and memory. */
static bool lay_columns_flat(struct find_job *job)
{
    if (job->image.width != 1 || job->image.pitch != (int64_t)row_bytes(&job->image) ||
        job->sample.pitch != (int64_t)row_bytes(&job->sample))
        return false;
    lay_flat(&job->sample);
    lay_flat(&job->image);
    job->across = job->down;
    job->down = 1;
    return true;
}

static void finish_match(anyn_match *match, uint64_t pixels, bool is_in_column)
{
    match->percent_equal = (double)(100 * match->equal_pixels) / (double)pixels;
    if (is_in_column) {
        match->y = match->x;
        match->x = 0;
    }
}

static anyn_status run(struct find_job *job, anyn_found *found, const anyn_options *options)
{
    TRY(check_options(&options));
    TRY(check_on_host(found, "found"));
    struct array_bytes arrays[] = {[SAMPLE_ARRAY] = bytes_of_image(&job->sample),
                                   [IMAGE_ARRAY] = bytes_of_image(&job->image),
                                   [MAP_ARRAY] = {job->map, map_bytes(job)}};
    TRY(place(&job->placement, arrays, MAX_ARRAYS, options));
    job->reporter.options = options;
    bool is_column = lay_columns_flat(job);
    float_mode callers = use_default_float_mode();
    anyn_status status = run_where_best(job, options);
    for (uint64_t i = 0; status == ANYN_OK && i < job->count; i++)
        finish_match(&job->matches[i], job->pixels, is_column);
    restore_float_mode(&callers);
    TRY(status);
    *found = (anyn_found){.count = job->map ? job->across * job->down : job->count,
                          .pixels = job->pixels,
                          .device = job->placement.device};
    return ANYN_OK;
}

anyn_status anyn_find(const anyn_image *sample, const anyn_image *image, const anyn_search *search,
                      anyn_match *matches, uint64_t capacity, anyn_found *found,
                      const anyn_options *options)
{
    static const anyn_search best_ssd;
    struct find_job job = {.matches = matches, .capacity = capacity};
    if (search)
        TRY(check_on_host(search, "search"));
    else
        search = &best_ssd;
    TRY(find_set_images(&job, sample, image, search->metric));
    TRY(find_set_threshold(&job, search));
    if (capacity != 0)
        TRY(check_on_host(matches, "matches"));
    return run(&job, found, options);
}

anyn_status anyn_find_map(const anyn_image *sample, const anyn_image *image, anyn_metric metric,
                          void *scores, anyn_dtype dtype, anyn_found *found,
                          const anyn_options *options)
{
    struct find_job job = {0};
    TRY(find_set_images(&job, sample, image, metric));
    TRY(find_set_map(&job, scores, dtype));
    return run(&job, found, options);
}
