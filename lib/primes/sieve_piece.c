/* Turns bits into primes, for one instruction set. */
#include "primes/sieve_window.h"

piece_reader VARIANT;

/* Writing four at a time, whether there are that many or not, makes the loop's length predictable.
 */
uint32_t VARIANT(uint64_t primes[PIECE_ROOM], const struct bitmap *bitmap, uint64_t from)
{
    uint8_t numbers[64];
    for (int bit = 0; bit < 64; bit++)
        numbers[bit] = number_of(bit);
    uint64_t end = min_u64(from + PIECE_WORDS, word_count(bitmap->stretch));
    uint64_t base = (first_word(bitmap->stretch) + from) * WORD_NUMBERS;
    uint32_t count = 0;
    for (uint64_t word = from; word < end; word += 2, base += 2 * WORD_NUMBERS) {
        uint64_t bits = pair_at(bitmap->words + word);
        uint64_t *next = primes + count;
        count += __builtin_popcountll(bits);
        do {
            for (int i = 0; i < 4; i++, bits &= bits - 1)
                *next++ = base + numbers[__builtin_ctzll(bits | 1ULL << 63)];
        } while (next < primes + count);
    }
    return count;
}
