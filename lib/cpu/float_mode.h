/* Exact sums need IEEE 754's defaults: rounding to nearest, subnormals, and no traps. Compilers
 * move arithmetic across these calls, so the work between them belongs in another source file. */
#ifndef ANYN_CPU_FLOAT_MODE_H
#define ANYN_CPU_FLOAT_MODE_H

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
    _mm_setcsr((callers & _MM_EXCEPT_MASK) | _MM_MASK_MASK);
#else
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
#endif
    return callers;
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
