/* Words that a kernel writes to pinned memory while the host polls it. The host keeps them zero,
 * and each carries 63 bits above a set one, so it shows its own arrival: no flag need follow the
 * data, and so no fence, which would cost a round trip over the bus. */
#ifndef ANYN_CUDA_MAIL_H
#define ANYN_CUDA_MAIL_H

#include "core/shared.h"

SHARED uint64_t mail_wrap(int64_t value)
{
    return (uint64_t)value << 1 | 1;
}

SHARED int64_t mail_unwrap(uint64_t word)
{
    return (int64_t)word >> 1;
}

#endif
