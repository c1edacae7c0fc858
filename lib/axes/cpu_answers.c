/* From tallies to the output. It is built for each instruction set for the sake of fma. */
#include "axes/cpu_tile.h"

SHARED unsigned answer_all(enum work work, struct query query, const union tally *tallies,
                           size_t *count, void *out, const uint64_t *slots, uint16_t *unproven)
{
    size_t lines = *count;
    unsigned troubles = 0;
    *count = 0;
    for (size_t line = 0; line < lines; line++) {
        struct answer answer = tally_answer(work, &query, &tallies[line]);
        put_answer(out, query.out_bytes, slots[line], answer.bits);
        if (answer.trouble == UNPROVEN)
            unproven[(*count)++] = line;
        else
            troubles |= answer.trouble;
    }
    return troubles;
}

answer_kernel VARIANT;
unsigned VARIANT(const struct query *query, const union tally *tallies, size_t *count, void *out,
                 const uint64_t *slots, uint16_t *unproven)
{
    switch (query->work) {
    case FIND_BEST: return answer_all(FIND_BEST, *query, tallies, count, out, slots, unproven);
    case ADD_FLOATS: return answer_all(ADD_FLOATS, *query, tallies, count, out, slots, unproven);
    case ADD_SQUARES: return answer_all(ADD_SQUARES, *query, tallies, count, out, slots, unproven);
    default: return answer_all(ADD_INTEGERS, *query, tallies, count, out, slots, unproven);
    }
}
