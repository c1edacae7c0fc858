#include "cuda/workspace.h"

#include "cuda/lent.h"

#include <stdlib.h>

_Static_assert(ZEROED_BYTES + LOOSE_BYTES <= LENT_BYTES, "lent memory is too small");

/* On a stream of its own: the caller's may be busy for long, and is not the only one to come. */
static CUresult clear(CUdeviceptr memory, size_t bytes)
{
    CUstream stream;
    CUresult result = driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (result != CUDA_SUCCESS)
        return result;
    result = driver.cuMemsetD8Async(memory, 0, bytes, stream);
    if (result == CUDA_SUCCESS)
        result = driver.cuStreamSynchronize(stream);
    driver.cuStreamDestroy(stream);
    return result;
}

anyn_status workspace_allocate(anyn_workspace *workspace, const struct visit *visit)
{
    char *memory;
    TRY(gpu_alloc((void **)&memory, ZEROED_BYTES + LOOSE_BYTES, MEMORY_DEVICE, visit->device));
    CUresult result = clear((CUdeviceptr)memory, ZEROED_BYTES);
    if (result != CUDA_SUCCESS) {
        driver.cuMemFree((CUdeviceptr)memory);
        return driver_failure(result, "clear a workspace");
    }
    *workspace = (anyn_workspace){visit->device, visit->epoch, memory, memory + ZEROED_BYTES};
    return ANYN_OK;
}

void workspace_release(const anyn_workspace *workspace)
{
    driver.cuMemFree((CUdeviceptr)workspace->zeroed);
}

anyn_status workspace_visit(struct visit *visit, const anyn_workspace *workspace,
                            const anyn_options *options)
{
    if (options->device != ANYN_AUTO && options->device != workspace->device)
        return FAIL(ANYN_INVALID, "the options name a device other than the workspace's, gpu:%d",
                    gpu_ordinal(workspace->device));
    TRY(visit_begin(visit, workspace->device, options->stream));
    if (visit->epoch != workspace->epoch)
        return visit_end(
            visit,
            FAIL(ANYN_INVALID, "the GPU was reset after the workspace was made: make another"));
    return ANYN_OK;
}

anyn_status anyn_workspace_create(anyn_workspace **workspace, int device)
{
    struct visit visit;
    REQUIRE(workspace);
    TRY(visit_begin(&visit, device, NULL));
    anyn_workspace *made = malloc(sizeof *made);
    anyn_status status = made ? workspace_allocate(made, &visit) : out_of_host_memory();
    if (status == ANYN_OK)
        *workspace = made;
    else
        free(made);
    return visit_end(&visit, status);
}

anyn_status workspace_in_lent_memory(anyn_workspace **workspace, void *memory, int device)
{
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    TRY(visit_end(&visit, ANYN_OK));
    *workspace = malloc(sizeof **workspace);
    if (!*workspace)
        return out_of_host_memory();
    **workspace = (anyn_workspace){device, visit.epoch, memory, (char *)memory + ZEROED_BYTES};
    return ANYN_OK;
}

anyn_status anyn_workspace_destroy(anyn_workspace *workspace)
{
    struct visit visit;
    if (!workspace)
        return ANYN_OK;
    TRY(visit_begin(&visit, workspace->device, NULL));
    /* After a reset the address may be someone else's. */
    if (visit.epoch == workspace->epoch)
        workspace_release(workspace);
    free(workspace);
    return visit_end(&visit, ANYN_OK);
}
