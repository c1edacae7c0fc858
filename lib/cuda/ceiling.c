#include "cuda/ceiling.h"

#include "cuda/kernels.h"
#include "cuda/workspace.h"

extern const char ceiling_fatbin[];

static anyn_status enqueue(const struct visit *visit, const void *data, size_t bytes,
                           anyn_workspace *workspace)
{
    static struct module module = {ceiling_fatbin, NULL};
    static struct kernel_cache cache;
    const struct kernel *kernel;
    TRY(kernel_find(&kernel, visit, &cache, &module, "read_only", CEILING_THREADS));
    struct ceiling_launch arguments = {tiling_of((uintptr_t)data, bytes, 1, CEILING_TILE_BYTES),
                                       workspace->zeroed, workspace->loose};
    return kernel_launch(kernel, visit,
                         kernel->multiprocessors * (MULTIPROCESSOR_BYTES / CEILING_TILE_BYTES),
                         &arguments);
}

anyn_status gpu_read(const void *data, size_t bytes, anyn_workspace *workspace)
{
    struct visit visit;
    TRY(visit_begin(&visit, workspace->device, NULL));
    return visit_end(&visit, enqueue(&visit, data, bytes, workspace));
}
