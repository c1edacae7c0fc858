#include "core/clock.h"
#include "cuda/kernels.h"
#include "launch/rule.h"
#include "launch/timing.h"

#include <math.h>

extern const char launch_fatbin[];
static struct module module = {launch_fatbin, NULL};

/* ---- The stopwatch ------------------------------------------------------------------------- */

enum {
    ROUNDS = 6,
    /* Events tick in about a microsecond, so short kernels are timed in batches. */
    BATCH_MICROSECONDS = 200,
    LONGEST_BATCH = 64,
    /* Several times what the host takes to queue one launch. */
    CYCLES_TO_QUEUE = 12000,
    /* For a launcher that is slower than that, as one in Python is: twice a GPU's clock. */
    CYCLES_A_NANOSECOND = 5
};

struct stopwatch {
    const struct visit *visit;
    const struct kernel *delay;
    CUevent start, stop;
    anyn_launcher *launcher;
    void *context;
    uint64_t quickest_launch; /* for the host, in nanoseconds; 0 until there has been one */
};

/* The batch is queued behind a delay, so that the time is the GPU's and not the host's. A launch
 * that is not timed leads it, or what the last geometry left in the cache would count. */
static anyn_status time_batch(double *seconds, struct stopwatch *watch, const anyn_timing *geometry,
                              unsigned launches)
{
    const char *action = "time the kernel";
    CUstream stream = watch->visit->stream;
    long long cycles =
        (launches + 3LL) *
        (long long)max_u64(CYCLES_TO_QUEUE, CYCLES_A_NANOSECOND * watch->quickest_launch);
    bool refused = false;
    float milliseconds;
    TRY(kernel_launch(watch->delay, watch->visit, 1, &cycles));
    if (launches > 1)
        refused = watch->launcher(geometry->blocks, geometry->threads, stream, watch->context) != 0;
    TRY_DRIVER(cuEventRecord(watch->start, stream), action);
    int64_t start = nanoseconds();
    for (unsigned i = 0; i < launches && !refused; i++)
        refused = watch->launcher(geometry->blocks, geometry->threads, stream, watch->context) != 0;
    uint64_t each = (nanoseconds() - start) / max_u64(launches, 1);
    if (!refused && (watch->quickest_launch == 0 || each < watch->quickest_launch))
        watch->quickest_launch = each;
    TRY_DRIVER(cuEventRecord(watch->stop, stream), action);
    TRY_DRIVER(cuEventSynchronize(watch->stop), action);
    TRY_DRIVER(cuEventElapsedTime(&milliseconds, watch->start, watch->stop), action);
    *seconds = refused ? INFINITY : 1e-3 * milliseconds / launches;
    return ANYN_OK;
}

/* Geometries take turns, so that a slow spell falls on all, and each keeps its best time. The first
 * round only sizes the batches: a lone launch can gain a fifth from the cache that another left. A
 * long kernel that is far behind after two is not run again. */
static anyn_status time_rounds(anyn_ranking *ranking, struct stopwatch *watch)
{
    double fastest = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        for (anyn_timing *entry = ranking->timings; entry < ranking->timings + ranking->count;
             entry++) {
            double batch = round == 0 ? 1 : 1e-6 * BATCH_MICROSECONDS / entry->seconds;
            double seconds;
            if (round > 1 && batch < 1 && entry->seconds > 1.5 * fastest)
                continue;
            TRY(time_batch(&seconds, watch, entry, (unsigned)fmax(fmin(batch, LONGEST_BATCH), 1)));
            entry->seconds = round <= 1 ? seconds : fmin(entry->seconds, seconds);
            fastest = fmin(fastest, seconds);
        }
    }
    return ANYN_OK;
}

static anyn_status run_stopwatch(anyn_ranking *ranking, struct stopwatch *watch)
{
    static struct kernel_cache cache;
    TRY(kernel_find(&watch->delay, watch->visit, &cache, &module, "delay", 1));
    TRY_DRIVER(cuEventCreate(&watch->start, CU_EVENT_DEFAULT), "make an event");
    TRY_DRIVER(cuEventCreate(&watch->stop, CU_EVENT_DEFAULT), "make an event");
    return time_rounds(ranking, watch);
}

anyn_status time_geometries(anyn_ranking *ranking, anyn_launcher *launcher, void *context,
                            void *stream)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, ranking->device, stream));
    struct stopwatch watch = {.visit = &visit, .launcher = launcher, .context = context};
    anyn_status status = run_stopwatch(ranking, &watch);
    if (watch.start)
        driver.cuEventDestroy(watch.start);
    if (watch.stop)
        driver.cuEventDestroy(watch.stop);
    return visit_end(&visit, status);
}

/* ---- The built-in max ---------------------------------------------------------------------- */

enum { SCRAMBLE_BLOCKS = 4096, SCRAMBLE_THREADS = 256 };

struct array_kernel {
    const struct kernel *kernel;
    float *x, *answer;
    uint64_t n;
    CUresult failure; /* of any launch, other than for its geometry */
};

/* A kernel with no `answer` reads only its first two arguments. */
static int launch_on_array(unsigned blocks, unsigned threads, void *stream, void *context)
{
    struct array_kernel *call = context;
    void *arguments[] = {&call->x, &call->n, &call->answer};
    CUresult result = driver.cuLaunchKernel(call->kernel->function, blocks, 1, 1, threads, 1, 1, 0,
                                            stream, arguments, NULL);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_INVALID_VALUE &&
        result != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        call->failure = result;
    return result;
}

/* Fills the array and the answer that follows it, and leaves the max in `call`. */
static anyn_status prepare_max(struct array_kernel *call, const struct visit *visit)
{
    static struct kernel_cache scramble_cache;
    static struct kernel_cache largest_cache;
    struct array_kernel fill = {.x = call->x, .n = call->n + 1};
    TRY(kernel_find(&fill.kernel, visit, &scramble_cache, &module, "scramble", SCRAMBLE_THREADS));
    TRY(driver_status(launch_on_array(SCRAMBLE_BLOCKS, SCRAMBLE_THREADS, visit->stream, &fill),
                      "fill the array"));
    return kernel_find(&call->kernel, visit, &largest_cache, &module, "largest", 0);
}

static anyn_status sweep_array(void *x, const anyn_launch *launch, anyn_ranking *ranking,
                               int device)
{
    struct array_kernel call = {.x = x, .answer = (float *)x + launch->count, .n = launch->count};
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    TRY(visit_end(&visit, prepare_max(&call, &visit)));
    TRY(anyn_launch_sweep(launch, launch_on_array, &call, ranking,
                          &(anyn_options){.device = device}));
    return driver_status(call.failure, "launch a kernel");
}

anyn_status sweep_built_in_max(const anyn_launch *launch, anyn_ranking *ranking, int device)
{
    void *x;
    TRY(anyn_alloc(&x, times(launch->count + 1, sizeof(float)), device));
    anyn_status status = sweep_array(x, launch, ranking, device);
    anyn_status freed = anyn_free(x);
    return status != ANYN_OK ? status : freed;
}
