/* In a file that is built once per instruction set: the width of its registers. A vector type that
 * is any wider would be kept in memory. */
#ifndef ANYN_CPU_VECTOR_H
#define ANYN_CPU_VECTOR_H

#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#endif
