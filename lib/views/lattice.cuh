/* Loads from an array that may be a lattice. Offsets count as they would in a plain one. */
#ifndef ANYN_VIEWS_LATTICE_CUH
#define ANYN_VIEWS_LATTICE_CUH

#include "cuda/tiles.h"
#include "views/lattice.h"

/* `array` is the address of word 0, and `size` that of an element. */
DEVICE const char *address_on_axes(const char *array, struct lattice lattice, int axes, int size,
                                   uint32_t word)
{
    return array + (int64_t)lattice_offset(lattice, axes, word) * (int)lattice_word_bytes(size);
}

DEVICE const char *word_address(const char *array, struct lattice lattice, int size, uint32_t word)
{
    return address_on_axes(array, lattice, LATTICE_AXES, size, word);
}

DEVICE const char *element_address(const char *array, struct lattice lattice, int size,
                                   uint64_t offset)
{
    if (lattice.words == 0)
        return array + offset * size;
    uint32_t bytes = (uint32_t)offset * size;
    return word_address(array, lattice, size, bytes >> (size == 8 ? 3 : 2)) + bytes % 4;
}

DEVICE uint64_t load_aligned(const char *address, int size)
{
    switch (size) {
    case 1: return __ldg((const uint8_t *)address);
    case 2: return __ldg((const uint16_t *)address);
    case 4: return __ldg((const uint32_t *)address);
    default: return __ldg((const uint64_t *)address);
    }
}

DEVICE uint64_t load_element(const char *array, struct lattice lattice, int size, uint64_t offset)
{
    const char *address = element_address(array, lattice, size, offset);
    if (((uint64_t)array & (size - 1)) == 0)
        return load_aligned(address, size);
    uint64_t bits = 0;
    ROLLED
    for (int i = size - 1; i >= 0; i--)
        bits = bits << 8 | load_aligned(address + i, 1);
    return bits & UINT64_MAX >> (64 - 8 * size);
}

/* Loads `count` vectors, all in flight together. The first starts at the word `first`, and they are
 * `apart` vectors apart. Words past `last` read as others of the lattice. */
DEVICE void load_lattice(uint4 *vectors, int count, const char *array, struct lattice lattice,
                         int size, uint32_t first, unsigned apart, uint32_t last)
{
    const unsigned word_bytes = lattice_word_bytes(size);
    const unsigned vector_words = VECTOR_BYTES / word_bytes;
    if (lattice.by_vectors) {
#pragma unroll
        for (int i = 0; i < count; i++) {
            uint32_t word = min(first + i * apart * vector_words, last) & -vector_words;
            vectors[i] = __ldg((const uint4 *)word_address(array, lattice, size, word));
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < count * (int)vector_words; i++) {
        uint32_t word = first + i / vector_words * apart * vector_words + i % vector_words;
        uint64_t bits = load_aligned(
            address_on_axes(array, lattice, WORD_LATTICE_AXES, size, min(word, last)), word_bytes);
        memcpy((char *)vectors + i * word_bytes, &bits, word_bytes);
    }
}

#endif
