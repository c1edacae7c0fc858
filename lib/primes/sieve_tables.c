#include "primes/sieve_tables.h"

#include "primes/sieve.h"
#include "primes/wheel_patterns.h"

#include <pthread.h>
#include <stdlib.h>

/* This many more numbers hold some 15,000 primes, for the loads that run past the last. */
enum { TABLE_OVERHANG = 1 << 18 };

extern const char sieve_fatbin[];

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
static struct {
    _Atomic uint64_t epoch;
    struct sieve_kit kit;
} kept[MAX_GPUS];

static anyn_status find_kernels(struct sieve_kit *kit, const struct visit *visit)
{
    static struct module module = {sieve_fatbin, NULL};
    static struct kernel_cache caches[4] = {{.fills_shared = true}};
    TRY(kernel_find(&kit->segments, visit, &caches[0], &module, "sieve_segments", SEGMENT_THREADS));
    TRY(kernel_find(&kit->tests, visit, &caches[1], &module, "sieve_tests", TESTING_THREADS));
    TRY(kernel_find(&kit->marks, visit, &caches[2], &module, "sieve_marks", TILE_WORDS));
    return kernel_find(&kit->list, visit, &caches[3], &module, "sieve_list", TILE_WORDS);
}

/* The patterns go after the primes, in `memory`. */
static anyn_status fill_tables(struct sieve_tables *tables, uint32_t *memory,
                               const uint32_t *primes, uint32_t count, int device)
{
    const struct patterns *patterns = wheel_patterns();
    tables->primes = memory;
    TRY(gpu_copy(memory, primes, count * sizeof *primes, device));
    memory += count;
    for (int i = 0; i < GPU_PATTERNS; i++) {
        struct pattern pattern = patterns->each[i];
        uint8_t bytes[4 * LONGEST_PERIOD];
        for (uint32_t byte = 0; byte < 4 * pattern.period; byte++)
            bytes[byte] = patterns->bytes[pattern.start + byte % pattern.period];
        TRY(gpu_copy(memory, bytes, 4 * pattern.period, device));
        tables->patterns[i] = memory;
        tables->periods[i] = pattern.period;
        tables->last_pattern_prime = pattern.last_prime;
        memory += pattern.period;
    }
    return ANYN_OK;
}

static anyn_status make_tables(struct sieve_tables *tables, int device)
{
    uint32_t *primes;
    uint32_t count;
    void *memory = NULL;
    TRY(list_sieving_primes(&primes, &count, LAST_TABLE_PRIME + TABLE_OVERHANG));
    anyn_status status =
        gpu_alloc(&memory, 4 * (count + GPU_PATTERNS * LONGEST_PERIOD), MEMORY_DEVICE, device);
    if (status == ANYN_OK)
        status = fill_tables(tables, memory, primes, count, device);
    if (status != ANYN_OK && memory)
        driver.cuMemFree((CUdeviceptr)memory);
    free(primes);
    return status;
}

static anyn_status make_kit(const struct visit *visit)
{
    int gpu = gpu_ordinal(visit->device);
    if (kept[gpu].epoch == visit->epoch)
        return ANYN_OK;
    TRY(find_kernels(&kept[gpu].kit, visit));
    TRY(make_tables(&kept[gpu].kit.tables, visit->device));
    kept[gpu].epoch = visit->epoch;
    return ANYN_OK;
}

anyn_status find_sieve_kit(const struct sieve_kit **kit, const struct visit *visit)
{
    *kit = &kept[gpu_ordinal(visit->device)].kit;
    if (kept[gpu_ordinal(visit->device)].epoch == visit->epoch)
        return ANYN_OK;
    pthread_mutex_lock(&making);
    anyn_status status = make_kit(visit);
    pthread_mutex_unlock(&making);
    return status;
}

anyn_status sieve_warm_up(int device)
{
    struct visit visit;
    const struct sieve_kit *kit;
    TRY(visit_begin(&visit, device, NULL));
    return visit_end(&visit, find_sieve_kit(&kit, &visit));
}

bool sieve_is_warm(int device)
{
    return kept[gpu_ordinal(device)].epoch != 0;
}
