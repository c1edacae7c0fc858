#include "cpu/isa.h"

#include "core/status.h"
#include "cpu/threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static _Atomic enum isa chosen = ISA_COUNT;

/* The features of x86-64-v3 and -v4 that both gcc and clang can ask about. */
static enum isa best_isa(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* the caller may be a constructor */
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
          __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")))
        return ISA_BASELINE;
    if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
          __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
          __builtin_cpu_supports("avx512vl")))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASELINE;
#endif
}

static enum isa allowed_isa(void)
{
    const char *setting = getenv("ANYN_ISA");
    enum isa best = best_isa();
    for (enum isa isa = ISA_BASELINE; setting && isa < best; isa++)
        if (strcmp(setting, isa_name(isa)) == 0)
            return isa;
    return best;
}

enum isa current_isa(void)
{
    if (chosen == ISA_COUNT)
        chosen = allowed_isa();
    return chosen;
}

const char *isa_name(enum isa isa)
{
#define NAME(name, unused) #name,
    static const char *const names[] = {FOR_EACH_ISA(NAME, )};
    return names[isa];
}

bool use_isa(enum isa isa)
{
    if (isa > best_isa())
        return false;
    chosen = isa;
    return true;
}

anyn_status anyn_cpu_describe(anyn_cpu_info *info)
{
    REQUIRE(info);
    *info = (anyn_cpu_info){isa_name(current_isa()), (int32_t)thread_count()};
    return ANYN_OK;
}
