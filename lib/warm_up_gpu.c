/* The one file that knows of every operation. */
#include "core/status.h"
#include "count/backends.h"
#include "cuda/context.h"
#include "find/backends.h"
#include "primes/sieve.h"
#include "warm_up.h"

static anyn_status load_kernels(const struct visit *visit)
{
    TRY(reduce_load(visit));
    TRY(axes_load(visit));
    TRY(primality_load(visit));
    TRY(gather_load(visit));
    TRY(histogram_load(visit));
    TRY(compare_load(visit));
    TRY(moduli_load(visit));
    return map_load(visit);
}

anyn_status gpu_warm_up(int device)
{
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    TRY(visit_end(&visit, load_kernels(&visit)));

    /* These may choose a GPU unasked, so each can warm one up for itself. */
    TRY(sieve_warm_up(device));
    TRY(count_warm_up(device));
    return find_warm_up(device);
}
