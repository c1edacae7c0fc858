/* A stand-in for libcuda.so.1, with one GPU that has failed: it is described, but does no work. */
#include "cuda/driver.h"

/* The calls are defined by their symbols' names alone, so that one function can be many. */
#define QUOTED(name) #name
#define EXPORT(name, function)                                                                     \
    __attribute__((visibility("default"),                                                          \
                   alias(#function))) __typeof__(function) as_##name __asm__(QUOTED(name));

static CUresult succeed(void)
{
    return CUDA_SUCCESS;
}

static CUresult give_one(int *value)
{
    *value = 1;
    return CUDA_SUCCESS;
}

static CUresult explain(CUresult result, const char **text)
{
    *text = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access" : "another error";
    return CUDA_SUCCESS;
}

EXPORT(cuInit, succeed)
EXPORT(cuDeviceGetName, succeed)
EXPORT(cuDeviceTotalMem, succeed)
EXPORT(cuPointerGetAttributes, succeed)
EXPORT(cuDriverGetVersion, give_one)
EXPORT(cuDeviceGetCount, give_one)
EXPORT(cuDeviceGet, give_one)
EXPORT(cuDeviceGetAttribute, give_one)
EXPORT(cuGetErrorName, explain)
EXPORT(cuGetErrorString, explain)
