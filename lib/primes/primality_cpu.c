/* The test on one thread, for one width of limb and one instruction set. A block of numbers goes
 * over a hurdle at a time, and the survivors are packed together so that every lane has work. */
#include "primes/primality.h"
#include "primes/primality_backends.h"

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));
typedef limb loose_limb __attribute__((aligned(1), may_alias));

/* The arrays have room to fill up a last round of lanes. */
struct survivors {
    limb numbers[TEST_BLOCK + MAX_LANES];
    uint32_t passed[TEST_BLOCK + MAX_LANES];
    uint16_t places[TEST_BLOCK]; /* in the block */
    size_t count;
};

test_kernel VARIANT;

SHARED limb bits_at(const char *data, size_t size, size_t i)
{
    if (size == sizeof(limb))
        return ((const loose_limb *)data)[i];
    return size == 1 ? (uint8_t)data[i] : ((const loose_u16 *)data)[i];
}

SHARED void load(limb *restrict to, struct numbers block, size_t size)
{
    for (size_t i = 0; i < block.count; i++)
        to[i] = candidate_of(bits_at(block.data, size, i), block.largest);
}

/* Without a branch, which would be a coin toss. */
static void pack(struct survivors *survivors)
{
    size_t kept = 0;
    for (size_t i = 0; i < survivors->count; i++) {
        survivors->numbers[kept] = survivors->numbers[i];
        survivors->places[kept] = survivors->places[i];
        kept += survivors->passed[i];
    }
    survivors->count = kept;
}

/* Returns how many primes there were. */
static size_t settle_small_ones(struct survivors *survivors, uint8_t *flags)
{
    size_t primes = 0;
    for (size_t i = 0; i < survivors->count; i++) {
        limb n = survivors->numbers[i];
        if (!is_small(n))
            continue;
        bool prime = is_small_prime(n, !survivors->passed[i]);
        survivors->passed[i] = 0;
        primes += prime;
        if (flags)
            flags[i] = prime;
    }
    return primes;
}

/* Returns how many small primes there were. */
static size_t admit(struct survivors *survivors, struct numbers block)
{
    if (LIMB_BITS == 64 || block.size == sizeof(limb))
        load(survivors->numbers, block, sizeof(limb));
    else if (block.size == 2)
        load(survivors->numbers, block, 2);
    else
        load(survivors->numbers, block, 1);

    uint32_t any_small = 0;
    survivors->count = block.count;
    for (uint32_t i = 0; i < (uint32_t)block.count; i++)
        survivors->places[i] = i;
    for (size_t i = 0; i < block.count; i++)
        survivors->passed[i] = !has_tiny_factor(survivors->numbers[i]);
    for (size_t i = 0; i < block.count; i++)
        any_small |= is_small(survivors->numbers[i]);
    return any_small ? settle_small_ones(survivors, block.flags) : 0;
}

static void try_later_factors(struct survivors *survivors)
{
    for (size_t i = 0; i < survivors->count; i++)
        survivors->passed[i] = !has_later_factor(survivors->numbers[i]);
}

SHARED void try_in_lanes(struct survivors *survivors, enum hurdle hurdle)
{
    limb *numbers = survivors->numbers;
    for (size_t i = survivors->count; i % MAX_LANES != 0; i++)
        numbers[i] = numbers[i - 1];
    for (size_t first = 0; first < survivors->count; first += MAX_LANES) {
        limb passed[MAX_LANES];
        limb any = 0;
        for (int i = 0; i < MAX_LANES; i++)
            any |= numbers[first + i];
        try_hurdle(hurdle, passed, MAX_LANES, numbers + first, bit_length(any));
        for (int i = 0; i < MAX_LANES; i++)
            survivors->passed[first + i] = passed[i];
    }
}

uint64_t VARIANT(struct numbers numbers)
{
    struct survivors survivors;
    uint64_t primes = 0;
    for (uint64_t first = 0; first < numbers.count; first += TEST_BLOCK) {
        struct numbers block = numbers_part(numbers, first, TEST_BLOCK);
        if (block.flags)
            memset(block.flags, 0, block.count);
        primes += admit(&survivors, block);
        pack(&survivors);
        try_later_factors(&survivors);
        pack(&survivors);
        try_in_lanes(&survivors, BASE_2);
        pack(&survivors);
        try_in_lanes(&survivors, LUCAS);
        pack(&survivors);
        primes += survivors.count;
        for (size_t i = 0; block.flags && i < survivors.count; i++)
            block.flags[survivors.places[i]] = 1;
    }
    return primes;
}
