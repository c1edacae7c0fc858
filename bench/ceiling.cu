// The read ceiling: the best of anyn's own read-only kernel and a plain one in many geometries.
#include "cuda/ceiling.cu"

#include "bench/measure.h"

// Each block reads `rounds` times two vectors a thread, from its own stretch of the array.
static __global__ void read_plainly(const uint4 *data, unsigned rounds, uint32_t *sink)
{
    uint32_t checksum = 0;
    data += (size_t)blockIdx.x * rounds * 2 * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++, data += 2 * blockDim.x) {
        uint4 a = __ldg(data);
        uint4 b = __ldg(data + blockDim.x);
        checksum += a.x ^ a.y ^ a.z ^ a.w ^ b.x ^ b.y ^ b.z ^ b.w;
    }
    if (checksum == 0x9e3779b9)
        *sink = checksum;
}

// `bytes` is a multiple of 1 MiB.
double ceiling_seconds(const void *data, size_t bytes)
{
    uint32_t *words;
    int multiprocessors;
    check(cudaMalloc(&words, 2 * sizeof *words));
    check(cudaMemset(words, 0, 2 * sizeof *words));
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    ceiling_launch launch = {tiling_of((uintptr_t)data, bytes, 1, CEILING_TILE_BYTES), words,
                             words + 1};
    unsigned blocks = multiprocessors * (MULTIPROCESSOR_BYTES / CEILING_TILE_BYTES);
    double best = device_seconds([&] { read_only<<<blocks, CEILING_THREADS>>>(launch); });
    for (unsigned threads : {256, 512, 1024}) {
        for (unsigned rounds : {1, 2, 4, 16}) {
            blocks = bytes / (rounds * 2 * threads * sizeof(uint4));
            best = std::min(best, device_seconds([&] {
                                read_plainly<<<blocks, threads>>>(static_cast<const uint4 *>(data),
                                                                  rounds, words + 1);
                            }));
        }
    }
    check(cudaGetLastError());
    check(cudaFree(words));
    return best;
}
