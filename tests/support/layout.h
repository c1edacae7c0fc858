/* How each element type is stored, stated apart from the library so that the two can disagree. */
#ifndef ANYN_TESTS_LAYOUT_H
#define ANYN_TESTS_LAYOUT_H

#include "anyn.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_DTYPE ANYN_BOOL
#define LAST_DTYPE ANYN_F8_E5M2

struct layout {
    int bytes;
    uint64_t sign;     /* the sign bit, or 0 */
    uint64_t largest;  /* the bits of the largest finite value */
    int fraction_bits; /* 0 for integers */
    int bias;
    uint64_t infinity; /* or 0 */
};

static inline const struct layout *layout_of(anyn_dtype dtype)
{
    static const struct layout layouts[] = {
        [ANYN_BOOL] = {1, 0, UINT8_MAX, 0, 0, 0},
        [ANYN_U8] = {1, 0, UINT8_MAX, 0, 0, 0},
        [ANYN_U16] = {2, 0, UINT16_MAX, 0, 0, 0},
        [ANYN_U32] = {4, 0, UINT32_MAX, 0, 0, 0},
        [ANYN_U64] = {8, 0, UINT64_MAX, 0, 0, 0},
        [ANYN_I8] = {1, 0x80, INT8_MAX, 0, 0, 0},
        [ANYN_I16] = {2, 0x8000, INT16_MAX, 0, 0, 0},
        [ANYN_I32] = {4, 0x80000000, INT32_MAX, 0, 0, 0},
        [ANYN_I64] = {8, 0x8000000000000000, INT64_MAX, 0, 0, 0},
        [ANYN_F16] = {2, 0x8000, 0x7bff, 10, 15, 0x7c00},
        [ANYN_BF16] = {2, 0x8000, 0x7f7f, 7, 127, 0x7f80},
        [ANYN_F32] = {4, 0x80000000, 0x7f7fffff, 23, 127, 0x7f800000},
        [ANYN_F64] = {8, 0x8000000000000000, 0x7fefffffffffffff, 52, 1023, 0x7ff0000000000000},
        [ANYN_F8_E4M3] = {1, 0x80, 0x7e, 3, 7, 0},
        [ANYN_F8_E5M2] = {1, 0x80, 0x7b, 2, 15, 0x7c},
    };
    if (layouts[dtype].bytes == 0) /* no type */
        abort();
    return &layouts[dtype];
}

/* The highest exponent field of a finite float; for an integer, its highest bit of magnitude. */
static inline int top_binade(const struct layout *layout)
{
    return layout->fraction_bits ? (int)(layout->largest >> layout->fraction_bits)
                                 : 63 - __builtin_clzll(layout->largest);
}

/* Copies of a constant size are plain loads and stores, which the largest samples need. */
static inline uint64_t get_element(const struct layout *layout, const void *data, uint64_t index)
{
    const char *element = (const char *)data + index * layout->bytes;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (layout->bytes) {
    case 1: return (uint8_t)*element;
    case 2: memcpy(&two, element, 2); return two;
    case 4: memcpy(&four, element, 4); return four;
    default: memcpy(&eight, element, 8); return eight;
    }
}

static inline void set_element(const struct layout *layout, void *data, int64_t index,
                               uint64_t bits)
{
    char *element = (char *)data + index * layout->bytes;
    switch (layout->bytes) {
    case 1: memcpy(element, &bits, 1); break;
    case 2: memcpy(element, &bits, 2); break;
    case 4: memcpy(element, &bits, 4); break;
    default: memcpy(element, &bits, 8); break;
    }
}

#endif
