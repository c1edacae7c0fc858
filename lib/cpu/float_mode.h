/* Exact sums need IEEE 754's defaults: rounding to nearest, subnormals, and no traps. Compilers
 * move arithmetic across these calls, so the work between them belongs in another source file;
 * watch_for_loss and lost_nothing alone hold it in place. */
#ifndef ANYN_CPU_FLOAT_MODE_H
#define ANYN_CPU_FLOAT_MODE_H

#include <stdbool.h>

#ifdef __x86_64__
/* fenv.h would also save the x87 unit, which takes longer than a small call does. */
#include <xmmintrin.h>
typedef unsigned float_mode;
enum { OVERFLOW_FLAG = _MM_EXCEPT_OVERFLOW, LOSS_FLAGS = _MM_EXCEPT_INEXACT | _MM_EXCEPT_INVALID };
#else
#include <fenv.h>
typedef fenv_t float_mode;
enum { OVERFLOW_FLAG = FE_OVERFLOW, LOSS_FLAGS = FE_INEXACT | FE_INVALID };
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

static inline bool is_raised(unsigned flags)
{
#ifdef __x86_64__
    return _mm_getcsr() & flags;
#else
    return fetestexcept((int)flags);
#endif
}

static inline void lower_flags(unsigned flags)
{
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() & ~flags);
#else
    feclearexcept((int)flags);
#endif
}

/* Whether arithmetic raises its flags, as it does not under Valgrind. */
bool flags_work(void);

/* Whether finite values may have given an infinity, since the default mode was last set. */
static inline bool has_overflowed(void)
{
    return is_raised(OVERFLOW_FLAG) || !flags_work();
}

/* These barriers hold the arithmetic between them in place, if it starts at loads and ends at
 * stores to `results`. */
static inline void watch_for_loss(void)
{
    if (is_raised(LOSS_FLAGS))
        lower_flags(LOSS_FLAGS);
    __asm__ volatile("" ::: "memory");
}

static inline bool lost_nothing(const void *results)
{
    __asm__ volatile("" : : "r"(results) : "memory");
    return !is_raised(LOSS_FLAGS) && flags_work();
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
