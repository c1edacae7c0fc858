#include "server/health.h"

#include "core/status.h"
#include "cuda/gpu.h"
#include "jobs/devices/devices.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { MOST_GPUS = 32, SECONDS_TO_ANSWER = 2 };

struct gpu {
    atomic_bool is_watched;
    bool is_being_probed; /* by a thread of its own, since a GPU that hangs would hold the caller */
    uint64_t probes_ended;
    char trouble[MESSAGE_BYTES];
};

static struct gpu gpus[MOST_GPUS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t probe_ended = PTHREAD_COND_INITIALIZER;

anyn_status health_watch(int device)
{
    int ordinal = gpu_ordinal(device);
    if (ordinal < 0 || ordinal >= MOST_GPUS || gpus[ordinal].is_watched)
        return ANYN_OK;
    TRY(check_device(device));
    gpus[ordinal].is_watched = true;
    return ANYN_OK;
}

anyn_status health_start(int device)
{
    int gpu = device == ANYN_AUTO ? ANYN_GPU(0) : device;
    TRY(anyn_warm_up(ANYN_CPU));
    anyn_status status = health_watch(gpu);
    if (status == ANYN_OK)
        status = anyn_warm_up(gpu);
    return device == ANYN_AUTO ? ANYN_OK : status;
}

static anyn_status try_sum(int device)
{
    static const int32_t numbers[] = {20, 22};
    anyn_result result;
    TRY(anyn_reduce(numbers, 2, ANYN_I32, ANYN_SUM, &result, &(anyn_options){.device = device}));
    return result.sum_integer.low == 42 ? ANYN_OK : FAIL(ANYN_GPU_FAILED, "it gets a sum wrong");
}

static int device_of(const struct gpu *gpu)
{
    return ANYN_GPU((int)(gpu - gpus));
}

static void *probe(void *context)
{
    struct gpu *gpu = context;
    anyn_status status = try_sum(device_of(gpu));
    pthread_mutex_lock(&lock);
    snprintf(gpu->trouble, sizeof gpu->trouble, "%s", status == ANYN_OK ? "" : anyn_message());
    gpu->is_being_probed = false;
    gpu->probes_ended++;
    pthread_cond_broadcast(&probe_ended);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* Under the lock. NULL if it is well. */
static const char *trouble_of(struct gpu *gpu, const struct timespec *deadline)
{
    pthread_t thread;
    if (!gpu->is_being_probed) {
        if (pthread_create(&thread, NULL, probe, gpu) != 0)
            return "there is no memory for a thread to check it";
        pthread_detach(thread);
        gpu->is_being_probed = true;
    }
    for (uint64_t before = gpu->probes_ended; gpu->probes_ended == before;)
        if (pthread_cond_clockwait(&probe_ended, &lock, CLOCK_MONOTONIC, deadline) != 0)
            return "it does not answer";
    return gpu->trouble[0] ? gpu->trouble : NULL;
}

bool health_check(struct json *json)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += SECONDS_TO_ANSWER;
    bool is_well = true;
    json_open_list(json, "gpus");
    pthread_mutex_lock(&lock);
    for (struct gpu *gpu = gpus; gpu < gpus + MOST_GPUS; gpu++) {
        if (!gpu->is_watched)
            continue;
        const char *trouble = trouble_of(gpu, &deadline);
        is_well &= !trouble;
        json_open_record(json, NULL);
        json_set(json, "device", json_text(device_name(device_of(gpu)).text));
        json_set(json, "error", json_text(trouble));
        json_close(json);
    }
    pthread_mutex_unlock(&lock);
    json_close(json);
    return is_well;
}
