/* The arithmetic that both back ends share, against plain division. */
#include "primes/wheel_multiples.h"
#include "primes/wheel_patterns.h"
#include "random.h"
#include "testing.h"

static const uint64_t last_byte = UINT64_MAX / TURN;

static bool is_on_wheel(uint64_t n)
{
    return n % 2 != 0 && n % 3 != 0 && n % 5 != 0;
}

/* A stand-in for a prime, of any length; one in four is beside a power of two. */
static uint32_t random_modulus(uint64_t *seed, uint64_t limit)
{
    for (;;) {
        uint64_t top = (uint64_t)8 << random_below(seed, 30);
        uint64_t p = one_in(seed, 4) ? top + 20 - random_below(seed, 40) : random_below(seed, top);
        if (p >= 7 && p < limit && is_on_wheel(p))
            return (uint32_t)p;
    }
}

/* Half are where rounding decides: beside a whole, a half or an eighth of a turn of p. */
static uint64_t random_byte(uint64_t *seed, uint32_t p)
{
    uint64_t byte = random_below(seed, last_byte) >> (one_in(seed, 2) ? 0 : random_below(seed, 60));
    if (one_in(seed, 2))
        byte += p * random_below(seed, 8) / 8 + random_below(seed, 3) - 1 - byte % p;
    return min_u64(byte, last_byte);
}

static void bits_and_numbers_correspond(void **state)
{
    uint32_t bit = 0;
    for (uint32_t n = 0; n < 100000; n++) {
        if (n <= WORD_NUMBERS)
            assert_int_equal(mask_below(n), ((uint64_t)1 << bit) - 1);
        if (is_on_wheel(n))
            assert_int_equal(number_of(bit++), n);
    }
    /* The error of the multiplication grows, so the last are the ones to try. */
    for (bit = 0; bit < 100000; bit++) {
        uint32_t far = 32 * (MAX_WINDOW_WORDS + 1024) - bit;
        uint32_t near = (1 << 28) / TURN * SPOKES - bit;
        assert_int_equal(bit_of(number_of(bit)), bit);
        assert_int_equal(bit_of(number_of(far)), far);
        assert_int_equal(near_bit_of(number_of(near)), near);
    }
}

static void check_walk(struct walk walk, uint64_t byte, uint32_t p)
{
    const uint32_t end = MAX_WINDOW_WORDS * WORD_NUMBERS;
    uint128 factor = ((uint128)byte * TURN + p - 1) / p;
    for (int mark = 0; mark < 10; mark++, factor++, walk = walk_on(walk)) {
        while (!is_on_wheel(factor % TURN))
            factor++;
        uint64_t at = (uint64_t)(factor * p - (uint128)byte * TURN);
        assert_int_equal(min_u64(walk.at, end), min_u64(at, end));
        if (at >= end)
            return;
    }
}

/* A GPU's reciprocal may be either neighbour of the CPU's. */
static void walks_start_right_with_any_reciprocal(void **state)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 400000; trial++) {
        enum prime_width width = trial % 2 ? NARROW_PRIME : WIDE_PRIME;
        uint32_t p = random_modulus(&seed, width == NARROW_PRIME ? FIRST_WIDE : UINT32_MAX);
        uint64_t byte = random_byte(&seed, p);
        if (width == NARROW_PRIME)
            check_walk(any_walk(byte, p), byte, p);
        for (int ulps = -1; ulps <= 1 && has_quick_phase(byte, p); ulps++) {
            float inverse = f32_from_bits(f32_bits(reciprocal(width, p)) + ulps);
            struct estimate phase = quick_phase(width, byte, p, inverse);
            assert_int_equal(phase.low, byte % p);
            check_walk(walk_from(width, p, phase, inverse), byte, p);
        }
    }
}

static void stripes_are_the_multiples_in_32_banks(void **state)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 10000; trial++) {
        uint32_t p = random_modulus(&seed, 1 << 16);
        uint64_t byte = random_byte(&seed, p);
        uint32_t masks = UINT32_MAX;
        for (uint32_t number = 0; number < STRIPES; number++) {
            struct stripe stripe = stripe_of(p, byte % p, number);
            uint32_t bit = 32 * stripe.word + __builtin_ctz(~stripe.mask);
            assert_int_equal(((uint128)byte * TURN + number_of(bit)) % p, 0);
            assert_int_equal(stripe.word % 32, number);
            assert_true(stripe.word < STRIPES * p);
            masks &= stripe.mask;
        }
        assert_int_equal(masks, 0);
    }
}

static uint32_t common_factor(uint32_t a, uint32_t b)
{
    return b == 0 ? a : common_factor(b, a % b);
}

static void patterns_clear_just_the_multiples(void **state)
{
    const struct patterns *patterns = wheel_patterns();
    assert_in_range(patterns->count, 1, MAX_PATTERNS);
    assert_int_equal(patterns->each[patterns->count - 1].last_prime, LAST_PATTERN_PRIME);
    for (int i = 0; i < patterns->count; i++) {
        struct pattern pattern = patterns->each[i];
        assert_true(pattern.start + pattern.period + PATTERN_OVERHANG <= PATTERN_BYTES);
        for (uint32_t bit = 0; bit < 8 * (pattern.period + PATTERN_OVERHANG); bit++)
            assert_int_equal(patterns->bytes[pattern.start + bit / 8] >> bit % 8 & 1,
                             common_factor(number_of(bit), pattern.period) == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bits_and_numbers_correspond),
                                       cmocka_unit_test(walks_start_right_with_any_reciprocal),
                                       cmocka_unit_test(stripes_are_the_multiples_in_32_banks),
                                       cmocka_unit_test(patterns_clear_just_the_multiples)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
