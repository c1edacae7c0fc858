/* Every call that failing_driver.c does not define. */
#include "cuda/driver.h"

#include <unistd.h>

/* A file of this name in the working folder makes it hang instead. */
static CUresult fail(void)
{
    while (access("hang", F_OK) == 0)
        pause();
    return CUDA_ERROR_ILLEGAL_ADDRESS;
}

#define QUOTED(name) #name
#define FAILS(name)                                                                                \
    __attribute__((visibility("default"), weak,                                                    \
                   alias("fail"))) __typeof__(fail) failing_##name __asm__(QUOTED(name));
FOR_EACH_DRIVER_CALL(FAILS)
