/* Exact sums need IEEE 754's defaults: rounding to nearest, subnormals, and no traps. Compilers
 * move arithmetic across these calls, so the work between them belongs in another source file. */
#ifndef ANYN_CPU_FLOAT_MODE_H
#define ANYN_CPU_FLOAT_MODE_H

#include <stdbool.h>

#ifdef __x86_64__
/* fenv.h would also save the x87 unit, which takes longer than a small call does. */
#include <xmmintrin.h>
typedef unsigned float_mode;
#else
#include <fenv.h>
typedef fenv_t float_mode;
#endif

/* Returns the caller's mode and exception flags. */
static inline float_mode use_default_float_mode(void)
{
    float_mode callers;
#ifdef __x86_64__
    callers = _mm_getcsr();
    _mm_setcsr((callers & _MM_EXCEPT_MASK & ~_MM_EXCEPT_OVERFLOW) | _MM_MASK_MASK);
#else
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
#endif
    return callers;
}

/* Whether finite values have given an infinity, since the default mode was last set. */
static inline bool has_overflowed(void)
{
#ifdef __x86_64__
    return _mm_getcsr() & _MM_EXCEPT_OVERFLOW;
#else
    return fetestexcept(FE_OVERFLOW);
#endif
}

static inline void restore_float_mode(const float_mode *callers)
{
#ifdef __x86_64__
    _mm_setcsr(*callers);
#else
    fesetenv(callers);
#endif
}

#endif
