/* anyn_primes_test on each device, beside FLINT's n_is_prime if the build found it. */
#include "bench/check.h"
#include "core/clock.h"
#include "core/dtype.h"
#include "tests/support/random.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef HAS_FLINT
#include <flint/ulong_extras.h>
#endif

enum { GPU_COUNT = 1 << 26, CORE_COUNT = 1 << 17, DISTINCT_PRIMES = 1 << 20, RUNS = 9 };

struct input {
    const char *name;
    anyn_dtype dtype;
    bool only_primes;
};

static void *allocate(size_t bytes, int device)
{
    void *memory;
    check(anyn_alloc(&memory, bytes, device));
    return memory;
}

static void fill_with_primes(void *numbers, uint64_t count, anyn_dtype dtype)
{
    enum { BATCH = 1 << 16 };
    static uint64_t candidates[BATCH];
    static uint8_t flags[BATCH];
    uint64_t random = 1;
    uint64_t filled = 0;
    while (filled < min_u64(count, DISTINCT_PRIMES)) {
        anyn_primes found;
        for (int i = 0; i < BATCH; i++)
            candidates[i] = (random_bits(&random) & all_bits(dtype)) | 1;
        check(anyn_primes_test(candidates, BATCH, ANYN_U64, flags, &found, NULL));
        for (int i = 0; i < BATCH && filled < count; i++)
            if (flags[i])
                put_element(dtype, numbers, filled++, candidates[i]);
    }
    for (uint64_t i = filled; i < count; i++)
        put_element(dtype, numbers, i, element_at(dtype, numbers, i - filled));
}

static void *make_numbers(struct input input, uint64_t count)
{
    void *numbers = allocate(count * size_of(input.dtype), ANYN_CPU);
    uint64_t random = 1;
    if (input.only_primes)
        fill_with_primes(numbers, count, input.dtype);
    else
        for (uint64_t i = 0; i < count; i++)
            put_element(input.dtype, numbers, i, random_bits(&random) | 1);
    return numbers;
}

struct run {
    const void *numbers;
    uint64_t count;
    anyn_dtype dtype;
    uint8_t *flags;
    anyn_options options;
};

/* Returns how many are prime. */
typedef uint64_t contender(const struct run *run);

static uint64_t by_anyn(const struct run *run)
{
    anyn_primes found;
    check(
        anyn_primes_test(run->numbers, run->count, run->dtype, run->flags, &found, &run->options));
    return found.count;
}

#ifdef HAS_FLINT
static uint64_t by_flint(const struct run *run)
{
    uint64_t primes = 0;
    for (uint64_t i = 0; i < run->count; i++)
        primes += n_is_prime(run->dtype == ANYN_U32 ? element_at(ANYN_U32, run->numbers, i)
                                                    : element_at(ANYN_U64, run->numbers, i));
    return primes;
}
#endif

static uint64_t count_on_cpu(const void *numbers, uint64_t count, anyn_dtype dtype)
{
    return by_anyn(&(struct run){.numbers = numbers, .count = count, .dtype = dtype});
}

/* The speed of the best run. */
static void print_cell(contender *test, struct run run, uint64_t want)
{
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < RUNS; i++) {
        int64_t start = nanoseconds();
        uint64_t primes = test(&run);
        best = min_u64(best, nanoseconds() - start);
        if (primes != want) {
            fputs("the counts differ\n", stderr);
            exit(2);
        }
    }
    printf(" %.1f |", 1e3 * (double)run.count / (double)best);
}

static void print_gpu_cells(anyn_dtype dtype, const void *numbers)
{
    size_t bytes = (size_t)GPU_COUNT * size_of(dtype);
    uint64_t want = count_on_cpu(numbers, GPU_COUNT, dtype);
    void *on_gpu = allocate(bytes, ANYN_GPU(0));
    uint8_t *flags = allocate(GPU_COUNT, ANYN_GPU(0));
    check(anyn_copy(on_gpu, numbers, bytes));
    print_cell(by_anyn, (struct run){on_gpu, GPU_COUNT, dtype, NULL, {0}}, want);
    print_cell(by_anyn, (struct run){on_gpu, GPU_COUNT, dtype, flags, {0}}, want);
    print_cell(by_anyn, (struct run){numbers, GPU_COUNT, dtype, NULL, {.device = ANYN_GPU(0)}},
               want);
    check(anyn_free(on_gpu));
    check(anyn_free(flags));
}

static void print_row(struct input input, int threads, bool has_gpu)
{
    uint64_t cpu_count = (uint64_t)threads * CORE_COUNT;
    void *numbers = make_numbers(input, has_gpu ? max_u64(GPU_COUNT, cpu_count) : cpu_count);
    struct run one_core = {numbers, CORE_COUNT, input.dtype, NULL, {.threads = 1}};
    uint64_t want = count_on_cpu(numbers, CORE_COUNT, input.dtype);
    printf("| %s |", input.name);
#ifdef HAS_FLINT
    print_cell(by_flint, one_core, want);
#else
    printf(" not found |");
#endif
    print_cell(by_anyn, one_core, want);
    print_cell(by_anyn, (struct run){numbers, cpu_count, input.dtype, NULL, {0}},
               count_on_cpu(numbers, cpu_count, input.dtype));
    if (has_gpu)
        print_gpu_cells(input.dtype, numbers);
    puts("");
    fflush(stdout);
    check(anyn_free(numbers));
}

int main(void)
{
    static const struct input inputs[] = {{"odd u32", ANYN_U32, false},
                                          {"odd u64", ANYN_U64, false},
                                          {"u32 primes", ANYN_U32, true},
                                          {"u64 primes", ANYN_U64, true}};
    anyn_cpu_info cpu;
    int gpus;
    bool has_gpu = anyn_gpu_count(&gpus) == ANYN_OK;
    check(anyn_cpu_describe(&cpu));
    printf("\n### Primality tests, millions a second\n\n"
           "| Random | FLINT, 1 thread | anyn, 1 thread (%s) | %d threads |%s\n"
           "|---|--:|--:|--:|%s\n",
           cpu.instruction_set, cpu.threads,
           has_gpu ? " GPU | with flags | from host memory |" : "", has_gpu ? "--:|--:|--:|" : "");
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        print_row(inputs[i], cpu.threads, has_gpu);
}
