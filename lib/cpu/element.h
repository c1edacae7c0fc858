/* In a file that is built once per type: integers as wide as the element. Vector code is only as
 * dense as its types are narrow. */
#ifndef ANYN_CPU_ELEMENT_H
#define ANYN_CPU_ELEMENT_H

#include <stdint.h>

#if DTYPE_BYTES == 1
typedef uint8_t element;
typedef int8_t signed_element;
#elif DTYPE_BYTES == 2
typedef uint16_t element;
typedef int16_t signed_element;
#elif DTYPE_BYTES == 4
typedef uint32_t element;
typedef int32_t signed_element;
#else
typedef uint64_t element;
typedef int64_t signed_element;
#endif

/* One at any address. */
typedef element loose_element __attribute__((aligned(1), may_alias));

#endif
