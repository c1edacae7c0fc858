/* Which GPUs there are, and their limits. None of this makes a context. */
#include "cuda/context.h"

anyn_status anyn_gpu_count(int *count)
{
    REQUIRE(count);
    *count = 0;
    TRY(driver_start());
    TRY_DRIVER(cuDeviceGetCount(count), "count the GPUs");
    *count = *count < MAX_GPUS ? *count : MAX_GPUS;
    return *count != 0 ? ANYN_OK : FAIL(ANYN_NO_GPU, "no usable GPU: the driver finds none");
}

anyn_status gpu_check(int device)
{
    int count;
    if (device < ANYN_GPU(0))
        return FAIL(ANYN_INVALID, "device %d is no GPU: name one with ANYN_GPU(n)", device);
    TRY(anyn_gpu_count(&count));
    if (gpu_ordinal(device) >= count)
        return FAIL(ANYN_NO_GPU, "there is no gpu:%d: the last is gpu:%d", gpu_ordinal(device),
                    count - 1);
    return ANYN_OK;
}

anyn_status anyn_gpu_describe(int device, anyn_gpu_info *info)
{
    anyn_gpu_info found = {0};
    const struct {
        int32_t *field;
        CUdevice_attribute attribute;
    } limits[] = {
        {&found.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&found.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&found.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&found.warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {&found.l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {&found.max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&found.max_block[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
        {&found.max_block[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
        {&found.max_block[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
        {&found.max_grid[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        {&found.max_grid[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
        {&found.max_grid[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
        {&found.shared_bytes_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
        {&found.threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {&found.blocks_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
        {&found.shared_bytes_per_multiprocessor,
         CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
        {&found.registers_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    };
    const char *action = "describe the GPU";
    CUdevice handle;
    REQUIRE(info);
    TRY(gpu_check(device));
    TRY_DRIVER(cuDeviceGet(&handle, gpu_ordinal(device)), action);
    TRY_DRIVER(cuDeviceGetName(found.name, sizeof found.name, handle), action);
    TRY_DRIVER(cuDeviceTotalMem(&found.memory_bytes, handle), action);
    TRY_DRIVER(cuDriverGetVersion(&found.driver_version), action);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        TRY_DRIVER(cuDeviceGetAttribute(limits[i].field, limits[i].attribute, handle), action);
    *info = found;
    return ANYN_OK;
}
