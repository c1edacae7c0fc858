#include "cuda/driver.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>

#define DRIVER_FILE "libcuda.so.1"
#define QUOTED(name) #name

struct driver driver;

static atomic_bool bound;

/* Guards the writing of `driver`, and each visit to the loader's list of libraries. A fork waits
 * for it, because glibc would leave that list locked for ever in the child. It is never held across
 * a dlopen or dlsym, which wait for other threads' constructors, and those may call anyn. */
static pthread_mutex_t binding = PTHREAD_MUTEX_INITIALIZER;

static void lock_binding(void)
{
    pthread_mutex_lock(&binding);
}

static void unlock_binding(void)
{
    pthread_mutex_unlock(&binding);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_binding, unlock_binding, unlock_binding);
}

/* Returns NULL, or the name of a call that this driver is too old to have. */
static const char *bind_calls(void *library)
{
    struct driver found;
#define DRIVER_ENTRY(name) {QUOTED(name), (void **)&found.name},
    const struct {
        const char *name;
        void **pointer;
    } calls[] = {FOR_EACH_DRIVER_CALL(DRIVER_ENTRY)};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        *calls[i].pointer = dlsym(library, calls[i].name);
        if (!*calls[i].pointer)
            return calls[i].name;
    }
    lock_binding();
    if (!bound)
        driver = found;
    bound = true;
    unlock_binding();
    return NULL;
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

/* A dlopen that finds nothing searches the disk, so look again only after something was loaded. */
static void bind_if_loaded(void)
{
    static atomic_ullong loads_when_absent;
    unsigned long long loads = 0;
    lock_binding();
    dl_iterate_phdr(read_load_count, &loads);
    unlock_binding();
    if (loads == loads_when_absent)
        return;
    void *library = dlopen(DRIVER_FILE, RTLD_NOW | RTLD_NOLOAD);
    if (!library || bind_calls(library))
        loads_when_absent = loads;
}

/* Once it has run, only a fork or the process's exit stops it. To take another failure for that
 * would have the CPU read device memory. */
bool driver_is_running(void)
{
    static atomic_bool has_run;
    int count;
    if (!bound)
        bind_if_loaded();
    if (!bound)
        return false;
    CUresult result = driver.cuDeviceGetCount(&count);
    if (result == CUDA_SUCCESS && !has_run)
        has_run = true;
    return has_run && result != CUDA_ERROR_NOT_INITIALIZED && result != CUDA_ERROR_DEINITIALIZED;
}

static const char *why_no_gpu(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_NO_DEVICE: return "the driver finds none, or CUDA_VISIBLE_DEVICES hides them";
    case CUDA_ERROR_STUB_LIBRARY: return DRIVER_FILE " is the toolkit's stub, not a driver";
    case CUDA_ERROR_NOT_INITIALIZED:
        return "CUDA does not work in a process forked after it started";
    default: {
        const char *text = "the driver did not start";
        driver.cuGetErrorString(result, &text);
        return text ? text : "the driver did not start";
    }
    }
}

anyn_status driver_start(void)
{
    if (driver_is_running())
        return ANYN_OK;
    void *library = dlopen(DRIVER_FILE, RTLD_NOW);
    if (!library)
        return FAIL(ANYN_NO_GPU, "no usable GPU: NVIDIA's driver is not installed (%s)", dlerror());
    const char *lacking = bind_calls(library);
    if (lacking)
        return FAIL(
            ANYN_NO_GPU,
            "no usable GPU: this anyn needs a driver for CUDA %d, and the one here lacks %s",
            CUDA_VERSION / 1000, lacking);
    CUresult result = driver.cuInit(0);
    if (result != CUDA_SUCCESS)
        return FAIL(ANYN_NO_GPU, "no usable GPU: %s (CUDA error %d)", why_no_gpu(result), result);
    return ANYN_OK;
}

anyn_status driver_failure(CUresult result, const char *action)
{
    const char *name = NULL;
    const char *text = NULL;
    driver.cuGetErrorName(result, &name);
    driver.cuGetErrorString(result, &text);
    set_message("cannot %s: %s (%s)", action, text ? text : "the driver failed",
                name ? name : "unknown error");
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return ANYN_NO_MEMORY;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
        return FAIL(
            ANYN_NO_GPU,
            "%s; this anyn was built with CUDA %d.%d, which is too new for the card or its driver",
            anyn_message(), CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    default: return ANYN_GPU_FAILED;
    }
}
