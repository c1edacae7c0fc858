#include "bench/samples.h"

#include "bench/measure.h"
#include "core/rounding.h"

static __device__ uint64_t scrambled(uint64_t seed)
{
    for (int round = 0; round < 3; round++) {
        seed = (seed + 0x632be59bd9b4e019) * 0xd1342543de82ef95;
        seed ^= seed >> 32;
    }
    return seed;
}

static __device__ uint64_t spread(anyn_dtype dtype, uint64_t random, int binades)
{
    int available = 2 * exponent_bias(dtype);
    binades = min(binades, available);
    uint64_t field = 1 + (available - binades) / 2 + scrambled(random) % binades;
    return (random & (sign_bit(dtype) | (((uint64_t)1 << fraction_bits(dtype)) - 1))) |
           field << fraction_bits(dtype);
}

static __device__ uint64_t element(anyn_dtype dtype, Values values, uint64_t index, uint64_t count)
{
    uint64_t random = scrambled(values == Values::other ? ~index : index);
    double place = (double)index / (double)count;
    if (values == Values::zero)
        return 0;
    if (values == Values::constant)
        return is_float(dtype) ? nearest(dtype, 1.5) : 1;
    if (values == Values::ascending)
        return is_float(dtype) ? nearest(dtype, 1 + 99 * place)
                               : (uint64_t)(place * (double)sign_bit(dtype));
    if (!is_float(dtype))
        return dtype == ANYN_BOOL ? random & 1 : random;
    if (values == Values::wide)
        return spread(dtype, random, 200);
    if (values == Values::cancelling)
        return spread(dtype, scrambled(index % (count / 2)), INT32_MAX) ^
               (index < count / 2 ? 0 : sign_bit(dtype));
    if (values == Values::level)
        return nearest(dtype, 0.1);
    if (values == Values::riddled && scrambled(random) % 5 == 0)
        return (random & 1 ? canonical_nan(dtype) : lowest_nonfinite(dtype)) |
               (random & sign_bit(dtype));
    if (values == Values::holed && scrambled(random) % 100 == 0)
        return canonical_nan(dtype);
    return nearest(dtype, normcdfinv(((double)(random >> 12) + 0.5) * 0x1p-52));
}

static __global__ void fill_kernel(uint8_t *data, uint64_t count, anyn_dtype dtype, Values values,
                                   bool nudged)
{
    for (uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (uint64_t)gridDim.x * blockDim.x) {
        uint64_t bits =
            element(dtype, values, i, count) ^ (nudged && scrambled(i + count) % 3 == 0);
        for (int byte = 0; byte < size_of(dtype); byte++)
            data[i * size_of(dtype) + byte] = (uint8_t)(bits >> 8 * byte);
    }
}

void fill(void *device, uint64_t count, anyn_dtype dtype, Values values, bool nudged)
{
    fill_kernel<<<4096, 256>>>(static_cast<uint8_t *>(device), count, dtype, values, nudged);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}
