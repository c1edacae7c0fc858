/* The one call that knows of every operation. */
#include "axes/backends.h"
#include "compare/backends.h"
#include "compare/moduli.h"
#include "core/status.h"
#include "count/backends.h"
#include "cpu/threads.h"
#include "find/backends.h"
#include "histogram/backends.h"
#include "map/backends.h"
#include "primes/primality_backends.h"
#include "primes/sieve.h"
#include "reduce/backends.h"
#include "views/gather.h"

static void do_nothing(void *context, uint64_t task, unsigned worker)
{
    (void)context, (void)task, (void)worker;
}

anyn_status anyn_warm_up(int device)
{
    if (device != ANYN_CPU) {
        TRY(reduce_warm_up(device));
        TRY(axes_warm_up(device));
        TRY(sieve_warm_up(device));
        TRY(count_warm_up(device));
        TRY(test_warm_up(device));
        TRY(gather_warm_up(device));
        TRY(histogram_warm_up(device));
        TRY(find_warm_up(device));
        TRY(compare_warm_up(device));
        TRY(moduli_warm_up(device));
        return map_warm_up(device);
    }
    parallel_for(thread_count(), 0, do_nothing, NULL);
    return ANYN_OK;
}
