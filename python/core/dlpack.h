/* The layouts of DLPack 1.3 that a consumer needs. Distributions' headers predate most of them. */
#ifndef ANYN_PYTHON_DLPACK_H
#define ANYN_PYTHON_DLPACK_H

#include <stdint.h>

enum { DL_MAJOR_VERSION = 1, DL_READ_ONLY = 1 << 0, DL_COPIED = 1 << 1 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_PINNED = 3, DL_CUDA_MANAGED = 13 };
enum {
    DL_INT = 0,
    DL_UINT = 1,
    DL_FLOAT = 2,
    DL_BFLOAT = 4,
    DL_COMPLEX = 5,
    DL_BOOL = 6,
    DL_FLOAT8_E4M3FN = 10,
    DL_FLOAT8_E5M2 = 12
};

struct dl_tensor {
    char *data;
    int32_t device_type, device_id;
    int32_t axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL for C order */
    uint64_t byte_offset;
};

/* In a capsule named "dltensor". */
struct dl_managed {
    struct dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_managed *self);
};

/* In a capsule named "dltensor_versioned". Another major version keeps only what precedes flags. */
struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    struct dl_tensor tensor;
};

/* In a capsule named "dlpack_exchange_api". Its calls return 0, or else set an exception. */
struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void *allocate;
    int (*export_tensor)(void *object, struct dl_versioned **tensor);
    void *import_tensor;
    void *describe;
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
};

#endif
