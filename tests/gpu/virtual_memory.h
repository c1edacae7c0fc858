/* The driver's own calls, and arrays in its virtual memory. */
#ifndef ANYN_TESTS_VIRTUAL_MEMORY_H
#define ANYN_TESTS_VIRTUAL_MEMORY_H

#include "testing.h"

#include <cuda.h>
#include <dlfcn.h>

#define QUOTED(name) #name
#define DRIVER(name) ((__typeof__(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), QUOTED(name)))
#define assert_driver(name, ...) assert_int_equal(DRIVER(name)(__VA_ARGS__), CUDA_SUCCESS)

enum { PAGE_BYTES = 2 << 20 }; /* the least that can be mapped */

/* Reserves a run of pieces and one more. All but that are mapped: the last of them to memory of its
 * own, and the others to one piece that they share. It lasts until the process ends. */
static inline void *map_pieces(size_t count, size_t piece_bytes)
{
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory = 0;
    char *start;
    assert_driver(cuMemAddressReserve, (CUdeviceptr *)&start, (count + 1) * piece_bytes, 0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || i == count - 1)
            assert_driver(cuMemCreate, &memory, piece_bytes, &kind, 0);
        assert_driver(cuMemMap, (CUdeviceptr)start + i * piece_bytes, piece_bytes, 0, memory, 0);
    }
    assert_driver(cuMemSetAccess, (CUdeviceptr)start, count * piece_bytes, &access, 1);
    return start;
}

#endif
