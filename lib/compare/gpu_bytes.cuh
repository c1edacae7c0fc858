/* measure_reals for integers of one byte, four pairs at a time. */
#ifndef ANYN_COMPARE_GPU_BYTES_CUH
#define ANYN_COMPARE_GPU_BYTES_CUH

#include "compare/gpu_sizes.cuh"
#include "compare/gpu_steps.cuh"

/* The allowance, for each byte of `b`. */
__shared__ uint8_t byte_allowances[256];
static_assert(COMPARE_THREADS == 256, "each thread fills one entry");

/* A barrier must follow. */
DEVICE void tabulate_allowances(const struct rule *rule)
{
    double allowed = allowance(rule, fabs(real_of_element(DTYPE, threadIdx.x)));
    byte_allowances[threadIdx.x] = (uint8_t)fmin(allowed, 255.0);
}

DEVICE uint32_t byte_of(uint32_t packed, int byte)
{
    return __byte_perm(packed, 0, 0x4440 + byte);
}

DEVICE share_marks mark_bytes(const struct share *share, const struct rule *rule, bool looks_up)
{
    const uint32_t gather =
        1 << 7 | 1 << 14 | 1 << 21 | 1 << 28; /* each byte's bit 0, to the top */
    uint32_t marks[2] = {0, 0};
#pragma unroll
    for (int i = SHARE_WORDS - 1; i >= 0; i--) {
        uint32_t allowed = looks_up ? 0 : byte_allowances[0] * 0x01010101U;
#pragma unroll
        for (int byte = 0; looks_up && byte < 4; byte++)
            allowed += byte_allowances[byte_of(share->b[i], byte)] << 8 * byte;
        uint32_t are_past = __vsetgtu4(packed_steps(rule, share->a[i], share->b[i]), allowed);
        marks[i / 8] = __funnelshift_l(are_past * gather, marks[i / 8], 4);
    }
    return (share_marks)((uint64_t)marks[1] << 32 | marks[0]);
}

/* Two different quotients of bytes are more than 2^-16 apart, so 16 bits of fraction tell a larger
 * one from a tie. A reference of zero wraps round to a product that nothing clears. */
DEVICE bool any_clears(uint32_t above_bar, uint32_t differences, uint32_t references)
{
    bool clears = false;
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
        clears |= above_bar * byte_of(references, byte) - 1 <
                  __byte_perm(differences, 0, 0x4044 + (byte << 8));
    return clears;
}

DEVICE struct sizes measure_bytes(const struct share *share, const struct rule *rule,
                                  struct bar bar, struct abacus abacus)
{
    uint32_t above_bar = (uint32_t)(fmax(bar.ratio, 0.0) * 0x1p16) + 1;
    uint32_t squares = 0, any_reference = 0;
    bool clears[SHARE_WORDS / GROUP_WORDS] = {};
#pragma unroll
    for (int i = 0; i < SHARE_WORDS; i++) {
        uint32_t differences = packed_steps(rule, share->a[i], share->b[i]);
        uint32_t references = packed_steps(rule, 0, share->b[i]);
        squares = dot(ANYN_U8, differences, differences, squares);
        clears[i / GROUP_WORDS] |= any_clears(above_bar, differences, references);
        any_reference |= references;
    }
    unsigned clearing = 0;
#pragma unroll
    for (int group = 0; group < SHARE_WORDS / GROUP_WORDS; group++)
        clearing |= clears[group] << group;
    abacus_add(abacus, squares, F64_PRECISION);
    struct sizes found = {rule->rtol != 0 ? mark_bytes(share, rule, true)
                                          : mark_bytes(share, rule, false),
                          0, bar.ratio < 0 && any_reference != 0 ? ALL_GROUPS : clearing};
    return found;
}

#endif
