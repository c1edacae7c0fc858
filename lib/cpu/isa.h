/* The choice of instruction set, made at run time. */
#ifndef ANYN_CPU_ISA_H
#define ANYN_CPU_ISA_H

#include <stdbool.h>

/* For tables with an entry for each, in rising order. cmake/Variants.cmake has their flags. */
#ifdef __x86_64__
#define FOR_EACH_ISA(X, ...) X(baseline, __VA_ARGS__) X(avx2, __VA_ARGS__) X(avx512, __VA_ARGS__)
enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT };
#else
#define FOR_EACH_ISA(X, ...) X(baseline, __VA_ARGS__)
enum isa { ISA_BASELINE, ISA_COUNT };
#endif

/* The best that this CPU runs, unless ANYN_ISA names a lower one. */
enum isa current_isa(void);

const char *isa_name(enum isa isa);

/* For tests: switches to `isa`, or returns false if this CPU cannot run it. */
bool use_isa(enum isa isa);

#endif
