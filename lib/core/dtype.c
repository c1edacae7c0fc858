#include "core/dtype.h"

size_t anyn_dtype_size(anyn_dtype dtype)
{
    return is_dtype(dtype) ? (size_t)size_of(dtype) : 0;
}

const char *anyn_dtype_name(anyn_dtype dtype)
{
#define NAME(UPPER, lower, ...) [ANYN_##UPPER] = #lower,
    static const char *const names[DTYPE_END] = {FOR_EACH_DTYPE(NAME, )};
    return is_dtype(dtype) ? names[dtype] : NULL;
}
