// Arrays for the GPU benchmarks, made on the GPU.
#pragma once

#include <anyn.h>

enum class Values {
    normal,     // floats from the standard normal distribution; uniform bits for integers
    ascending,  // every part of the array holds a new maximum
    constant,   // everything ties
    wide,       // random signs and significands, over 200 binades
    cancelling, // over the type's whole range, and each value's negative is there too
    holed,      // normal, with one NaN in a hundred
    riddled,    // normal, but a tenth are NaN and a tenth infinite
    level,      // all the same, with a full significand
    other,      // normal, but unrelated to those
    zero
};

// With `nudged`, a third of the elements are one ulp off.
void fill(void *device, uint64_t count, anyn_dtype dtype, Values values, bool nudged = false);
