/* anyn_primes_test against GMP and primesieve: every type, on every instruction set and the GPU. */
#include "cases.h"
#include "cpu/isa.h"
#include "layout.h"
#include "places.h"

#include <inttypes.h>
#include <primesieve.h>
#include <stdlib.h>
#include <string.h>

static struct cases cases;
static uint8_t *verdicts;

/* Around each power of two: where types end, and where the arithmetic has no room to spare. */
static void add_ends(void)
{
    enum { REACH = 600 };
    for (int bits = 7; bits <= 64; bits++)
        for (int offset = -REACH; offset < REACH; offset++)
            add_case(&cases, ((uint64_t)2 << (bits - 1)) + offset);
}

static void make_cases(void)
{
    uint64_t random = 5;
    for (uint64_t n = 0; n <= UINT16_MAX; n++)
        add_case(&cases, n);
    add_ends();
    add_impostors(&cases, &random);
    add_rare_turns(&cases);
    add_random(&cases, 60000, &random);
    verdicts = allocate(cases.count);
    for (size_t i = 0; i < cases.count; i++)
        verdicts[i] = gmp_says_prime(cases.numbers[i]);
}

static void free_cases(void)
{
    free(cases.numbers);
    free(verdicts);
}

static void assert_answers(const void *numbers, size_t count, anyn_dtype dtype, const uint8_t *want,
                           int device)
{
    anyn_options options = {.device = device};
    uint8_t *flags = memset(allocate(count), 0xff, count);
    anyn_primes found;
    uint64_t primes = 0;
    assert_ok(anyn_primes_test(numbers, count, dtype, flags, &found, &options));
    for (size_t i = 0; i < count; i++) {
        if (flags[i] != want[i])
            fail_msg("%s %" PRIu64 " got %d on %s", anyn_dtype_name(dtype),
                     get_element(layout_of(dtype), numbers, i), flags[i],
                     device == ANYN_CPU ? isa_name(current_isa()) : "the GPU");
        primes += want[i];
    }
    assert_int_equal(found.count, primes);
    assert_int_equal(found.device, device);
    free(flags);
}

/* Each type takes the cases whose bits it can hold. */
static void check_cases(int device)
{
    void *elements = allocate(cases.count * sizeof(uint64_t));
    uint8_t *want = allocate(cases.count);
    for (anyn_dtype dtype = ANYN_U8; dtype <= ANYN_I64; dtype++) {
        const struct layout *layout = layout_of(dtype);
        size_t count = 0;
        for (size_t i = 0; i < cases.count; i++) {
            if (cases.numbers[i] > (layout->largest | layout->sign))
                continue;
            want[count] = verdicts[i] && cases.numbers[i] <= layout->largest;
            set_element(layout, elements, (int64_t)count++, cases.numbers[i]);
        }
        assert_answers(elements, count, dtype, want, device);
    }
    free(elements);
    free(want);
}

static void check_range(uint64_t lo, size_t count, anyn_dtype dtype, int device)
{
    size_t prime_count;
    uint64_t *primes = primesieve_generate_primes(lo, lo + count - 1, &prime_count, UINT64_PRIMES);
    void *elements = allocate(count * anyn_dtype_size(dtype));
    uint8_t *want = memset(allocate(count), 0, count);
    assert_ok(anyn_iota(elements, (int64_t)lo, count, dtype, NULL));
    for (size_t i = 0; i < prime_count; i++)
        want[primes[i] - lo] = 1;
    assert_answers(elements, count, dtype, want, device);
    primesieve_free(primes);
    free(elements);
    free(want);
}

static void check_ranges(size_t count, int device)
{
    check_range(0, count, ANYN_I32, device);
    check_range((1ULL << 32) - count, count, ANYN_U32, device);
    check_range((1ULL << 32) - count / 2, count, ANYN_I64, device);
    check_range(100000000000000, count, ANYN_U64, device);
}

static void every_instruction_set_agrees_with_the_oracles(void **state)
{
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && use_isa(isa); isa++) {
        check_cases(ANYN_CPU);
        check_ranges(1 << 19, ANYN_CPU);
    }
}

static void the_gpu_agrees_with_the_oracles(void **state)
{
    check_cases(ANYN_GPU(0));
    check_ranges(1 << 23, ANYN_GPU(0));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_agrees_with_the_oracles),
        ON_GPU(the_gpu_agrees_with_the_oracles),
    };
    make_cases();
    int status = run_chosen(tests, COUNT_OF(tests), argc, argv);
    free_cases();
    return status;
}
