/* Copies an image between the host and a GPU. */
#include "cuda/context.h"
#include "find/backends.h"

static CUresult copy_rows(char *to, const char *from, size_t pitch, const anyn_image *image,
                          CUstream stream)
{
    size_t bytes = row_bytes(image);
    if (pitch == bytes)
        return driver.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes * image->height,
                                    stream);
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = (CUdeviceptr)from,
                          .srcPitch = pitch,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = (CUdeviceptr)to,
                          .dstPitch = bytes,
                          .WidthInBytes = bytes,
                          .Height = image->height};
    if (pitch <= INT32_MAX) /* the driver's limit */
        return driver.cuMemcpy2DAsync(&copy, stream);
    CUresult result = CUDA_SUCCESS;
    for (uint64_t y = 0; y < image->height && result == CUDA_SUCCESS; y++)
        result = driver.cuMemcpyAsync(copy.dstDevice + y * bytes, copy.srcDevice + y * pitch, bytes,
                                      stream);
    return result;
}

anyn_status image_move(anyn_image *image, void *to, const struct placement *placement)
{
    struct visit visit;
    TRY(visit_begin_blocking(&visit, placement->gpu, placement->stream));
    CUresult result =
        copy_rows(to, bytes_of_image(image).data, pitch_bytes(image), image, visit.stream);
    /* An image that runs upwards still does. */
    int64_t pitch = (int64_t)row_bytes(image);
    image->data = image->pitch < 0 ? (char *)to + (image->height - 1) * pitch : to;
    image->pitch = image->pitch < 0 ? -pitch : pitch;
    return visit_end(&visit, result == CUDA_SUCCESS ? visit_wait(&visit)
                                                    : driver_failure(result, "copy an image"));
}
