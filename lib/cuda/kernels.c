#include "cuda/kernels.h"

#include "cuda/tiles.h"

#include <pthread.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static anyn_status fill_shared(struct kernel *kernel)
{
    const char *action = "give a kernel its shared memory";
    CUdevice gpu;
    int most;
    int fixed;
    TRY_DRIVER(cuCtxGetDevice(&gpu), action);
    TRY_DRIVER(
        cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu),
        action);
    TRY_DRIVER(cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->function),
               action);
    TRY_DRIVER(cuFuncSetAttribute(kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  most - fixed),
               action);
    kernel->shared_bytes = most - fixed;
    return ANYN_OK;
}

static anyn_status load(struct kernel *kernel, const struct visit *visit, struct module *module,
                        const char *name, unsigned threads, bool fills_shared)
{
    const char *action = "load the kernels";
    CUkernel handle;
    anyn_gpu_info gpu;
    if (!module->library) {
        CUlibrary library;
        TRY_DRIVER(cuLibraryLoadData(&library, module->fatbin, NULL, NULL, 0, NULL, NULL, 0),
                   action);
        module->library = library;
    }
    TRY_DRIVER(cuLibraryGetKernel(&handle, module->library, name), action);
    TRY_DRIVER(cuKernelGetFunction(&kernel->function, handle), action);
    TRY(anyn_gpu_describe(visit->device, &gpu));
    if (fills_shared)
        TRY(fill_shared(kernel));
    kernel->threads = threads;
    kernel->multiprocessors = gpu.multiprocessors;
    kernel->capability = 10 * gpu.major + gpu.minor;
    kernel->epoch = visit->epoch;
    return ANYN_OK;
}

anyn_status kernel_find(const struct kernel **kernel, const struct visit *visit,
                        struct kernel_cache *cache, struct module *module, const char *name,
                        unsigned threads)
{
    struct kernel *cached = &cache->on[gpu_ordinal(visit->device)];
    anyn_status status = ANYN_OK;
    if (cached->epoch != visit->epoch) {
        pthread_mutex_lock(&loading);
        if (cached->epoch != visit->epoch)
            status = load(cached, visit, module, name, threads, cache->fills_shared);
        pthread_mutex_unlock(&loading);
    }
    *kernel = cached;
    return status;
}

static unsigned most_blocks = MAX_BLOCKS;

void gpu_limit_grids(unsigned blocks)
{
    most_blocks = min_u64(blocks, MAX_BLOCKS);
}

/* With only a few tiles each, the fewest blocks that need no more rounds send the fewest messages.
 */
unsigned kernel_grid(const struct kernel *kernel, uint32_t tiles, unsigned resident)
{
    enum { FEW_ROUNDS = 4 };
    unsigned blocks = min_u64((uint64_t)kernel->multiprocessors * resident, most_blocks);
    if (tiles <= blocks)
        return tiles != 0 ? tiles : 1;
    return tiles > FEW_ROUNDS * blocks ? blocks : divide_up(tiles, divide_up(tiles, blocks));
}

anyn_status kernel_launch(const struct kernel *kernel, const struct visit *visit, unsigned blocks,
                          void *argument)
{
    TRY_DRIVER(cuLaunchKernel(kernel->function, blocks, 1, 1, kernel->threads, 1, 1,
                              kernel->shared_bytes, visit->stream, &argument, NULL),
               "launch a kernel");
    return ANYN_OK;
}
