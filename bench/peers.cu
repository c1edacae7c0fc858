#include "bench/peers.h"

#include "bench/measure.h"

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>

static constexpr size_t temporary_bytes = 64 << 20;

static void *temporary()
{
    static void *memory;
    if (!memory)
        check(cudaMalloc(&memory, temporary_bytes));
    return memory;
}

// Unsigned 32-bit counts are CUB's fastest, and hold every case here.
template <class T>
static bool reduce_as(const void *data, uint32_t count, unsigned figure, void *out)
{
    const T *in = static_cast<const T *>(data);
    size_t bytes = temporary_bytes;
    if (figure == ANYN_MAX)
        check(cub::DeviceReduce::Max(temporary(), bytes, in, static_cast<T *>(out), count));
    else if (figure == ANYN_ARGMAX)
        check(cub::DeviceReduce::ArgMax(temporary(), bytes, in, static_cast<T *>(out),
                                        static_cast<int64_t *>(out) + 1, count));
    else if (figure == ANYN_SUM)
        check(cub::DeviceReduce::Sum(temporary(), bytes, in, static_cast<T *>(out), count));
    else
        return false;
    return true;
}

bool cub_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figure, void *out)
{
    switch (dtype) {
    case ANYN_U8: return reduce_as<uint8_t>(data, count, figure, out);
    case ANYN_I16: return reduce_as<int16_t>(data, count, figure, out);
    case ANYN_I32: return reduce_as<int32_t>(data, count, figure, out);
    case ANYN_F16: return reduce_as<__half>(data, count, figure, out);
    case ANYN_BF16: return reduce_as<__nv_bfloat16>(data, count, figure, out);
    case ANYN_F32: return reduce_as<float>(data, count, figure, out);
    case ANYN_F64: return reduce_as<double>(data, count, figure, out);
    default: return false;
    }
}

struct Unequal {
    template <class Pair> __device__ uint32_t operator()(Pair pair) const
    {
        return thrust::get<0>(pair) != thrust::get<1>(pair);
    }
};

template <class T> static bool count_as(const void *a, const void *b, uint32_t count, void *out)
{
    auto pairs = thrust::make_zip_iterator(static_cast<const T *>(a), static_cast<const T *>(b));
    size_t bytes = temporary_bytes;
    check(cub::DeviceReduce::TransformReduce(temporary(), bytes, pairs,
                                             static_cast<uint32_t *>(out), count,
                                             cuda::std::plus<>(), Unequal(), 0U));
    return true;
}

bool cub_count_unequal(const void *a, const void *b, uint64_t count, anyn_dtype dtype, void *out)
{
    switch (dtype) {
    case ANYN_U8: return count_as<uint8_t>(a, b, count, out);
    case ANYN_F16: return count_as<__half>(a, b, count, out);
    case ANYN_F32: return count_as<float>(a, b, count, out);
    case ANYN_F64: return count_as<double>(a, b, count, out);
    default: return false;
    }
}

#if CCCL_VERSION >= 3001000
// This form of the call asks for its scratch memory, and is given the same every time.
struct Prepared {
    void *allocate(cuda::stream_ref, size_t, size_t = 0)
    {
        return temporary();
    }
    void *allocate_sync(size_t, size_t = 0)
    {
        return temporary();
    }
    void deallocate(cuda::stream_ref, void *, size_t, size_t = 0)
    {
    }
    void deallocate_sync(void *, size_t, size_t = 0)
    {
    }
    bool operator==(const Prepared &) const
    {
        return true;
    }
    bool operator!=(const Prepared &) const
    {
        return false;
    }
    friend void get_property(const Prepared &, cuda::mr::device_accessible)
    {
    }
};

bool cub_reproducible_sum(const float *data, uint64_t count, float *out)
{
    auto environment = cuda::std::execution::env{
        cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
        cuda::std::execution::prop{cuda::mr::get_memory_resource, Prepared{}}};
    check(cub::DeviceReduce::Sum(data, out, static_cast<int>(count), environment));
    return true;
}
#else
bool cub_reproducible_sum(const float *, uint64_t, float *)
{
    return false;
}
#endif

float thrust_max(const float *data, uint64_t count)
{
    return thrust::reduce(thrust::device, data, data + count, -INFINITY, cuda::maximum<float>());
}

static void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
        std::exit(2);
    }
}

static cublasHandle_t cublas()
{
    static cublasHandle_t handle;
    if (!handle)
        check(cublasCreate(&handle));
    return handle;
}

int cublas_absolute_argmax(const float *data, uint64_t count)
{
    int index = 0;
    check(cublasIsamax(cublas(), static_cast<int>(count), data, 1, &index));
    return index;
}

void cublas_axpy(double a, const void *x, void *y, uint64_t count, anyn_dtype dtype)
{
    cudaDataType type = dtype == ANYN_F16    ? CUDA_R_16F
                        : dtype == ANYN_BF16 ? CUDA_R_16BF
                        : dtype == ANYN_F32  ? CUDA_R_32F
                                             : CUDA_R_64F;
    cudaDataType scalar = dtype == ANYN_F64 ? CUDA_R_64F : CUDA_R_32F;
    float narrow_a = static_cast<float>(a);
    const void *alpha = dtype == ANYN_F64 ? static_cast<const void *>(&a) : &narrow_a;
    check(cublasAxpyEx(cublas(), static_cast<int>(count), alpha, scalar, x, type, 1, y, type, 1,
                       scalar));
}

const char *cccl_version()
{
    static std::string text =
        std::to_string(CCCL_MAJOR_VERSION) + "." + std::to_string(CCCL_MINOR_VERSION);
    return text.c_str();
}
