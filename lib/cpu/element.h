/* In a file that is built once per type: an integer as wide as the element, at any address. */
#ifndef ANYN_CPU_ELEMENT_H
#define ANYN_CPU_ELEMENT_H

#include <stdint.h>

#if DTYPE_BYTES == 1
typedef uint8_t element;
#elif DTYPE_BYTES == 2
typedef uint16_t element;
#elif DTYPE_BYTES == 4
typedef uint32_t element;
#else
typedef uint64_t element;
#endif
typedef element loose_element __attribute__((aligned(1), may_alias));

#endif
