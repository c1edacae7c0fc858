/* A block's exact accumulator, in shared memory, that any thread can add any value to at one fixed
 * cost. Row r counts units of 2^(16 r), and each lane of a warp has its own column, which is also
 * its own bank. So a value is a few 16-bit digits, each added by a native 32-bit atomic that meets
 * no conflict and returns nothing: the speed does not depend on how wide-ranged the data is. */
#ifndef ANYN_CUDA_ABACUS_CUH
#define ANYN_CUDA_ABACUS_CUH

#include "core/exact.h"
#include "cuda/warp.cuh"

enum {
    DIGIT_BITS = 16,
    /* A value's leading digit may be this wide, which saves an f64 a fifth one. */
    LEADING_DIGIT_BITS = 20,
    F64_PRECISION = 53
};

struct abacus {
    int *cells;
    int *column; /* this thread's */
    int rows, columns;
    int origin; /* the position of 2^0 */
};

/* A barrier must follow. */
DEVICE void clear_cells(int *cells, int count, unsigned threads)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < count / 4; i += threads)
        ((int4 *)cells)[i] = make_int4(0, 0, 0, 0);
}

/* Clears the cells. A barrier must follow. */
DEVICE struct abacus abacus_start(int *cells, int limbs, int columns, int origin, unsigned threads)
{
    struct abacus abacus = {cells, cells + threadIdx.x % columns, 2 * limbs, columns, origin};
    clear_cells(cells, abacus.rows * columns, threads);
    return abacus;
}

/* Offsets in bytes save each element an instruction. */
DEVICE int *bytes_on(int *cell, uint32_t bytes)
{
    return (int *)((char *)cell + bytes);
}

/* The abacus whose first row is this one's `steps / step`. The step is a large power of two. */
DEVICE struct abacus abacus_raised(struct abacus abacus, uint32_t steps, uint32_t step)
{
    abacus.column = bytes_on(abacus.column, steps / (step / (abacus.columns * (int)sizeof(int))));
    return abacus;
}

/* Adds a signed value of `digits` digits, in units of `row`. */
DEVICE void abacus_add_digits(struct abacus abacus, int64_t value, int digits, int row)
{
    int *cell = abacus.column + row * abacus.columns;
#pragma unroll
    for (int i = 0; i < digits; i++) {
        int digit = (int)(value >> i * DIGIT_BITS);
        atomicAdd(cell + i * abacus.columns, i < digits - 1 ? digit & 0xffff : digit);
    }
}

/* The same for two digits. The higher takes its own higher bits from the low half of `above`. */
DEVICE void abacus_add_pair(struct abacus abacus, uint32_t pair, uint32_t above, int row)
{
    int *cell = abacus.column + row * abacus.columns;
    atomicAdd(cell, (int)(pair & 0xffff));
    atomicAdd(cell + abacus.columns, (int)__funnelshift_r(pair, above, DIGIT_BITS));
}

/* An f64 of this size holds whole multiples of 2^exponent, of either sign, in its low 51 bits. */
DEVICE double units_of(int exponent)
{
    return f64_from_bits((uint64_t)(exponent + exponent_offset(ANYN_F64)) << 52 | (uint64_t)1
                                                                                      << 51);
}

DEVICE int64_t units_in(double sum, int exponent)
{
    uint32_t high = __double2hiint(sum) - __double2hiint(units_of(exponent));
    return (int64_t)((uint64_t)high << 32 | (uint32_t)__double2loint(sum));
}

/* Adds a finite value that has at most `precision` significant bits.
 *
 * The top bits of its exponent pick the rows. Scaling by their inverse leaves a number below 2^16,
 * whose four digits count units of 2^-52, 2^-36, 2^-20 and 2^-4; fewer significant bits leave the
 * lower ones empty. The floating-point unit does the shifting, the sign and the subnormals. */
DEVICE void abacus_add(struct abacus abacus, double value, int precision)
{
    const int row_step = DIGIT_BITS << 20; /* in an f64's high word */
    const int skew = (abacus.origin - exponent_offset(ANYN_F64)) & (DIGIT_BITS - 1);
    const int base_row = (abacus.origin - exponent_offset(ANYN_F64) - skew) / DIGIT_BITS;
    int steps = (__double2hiint(value) + (skew << 20)) & (0x7ff00000 & -row_step);
    /* A zero's exponent would be out of range. */
    if (skew != 0 || base_row < 0)
        steps = max(steps, max(-base_row, 1) * row_step);
    double scale = __hiloint2double((int)(((2046U + skew) << 20) - steps), 0);
    abacus = abacus_raised(abacus, steps, row_step);

    if (precision <= 21) {
        abacus_add_digits(abacus, units_in(fma(value, scale, units_of(-20)), -20), 2, base_row + 2);
    } else if (precision <= 33) {
        abacus_add_digits(abacus, 16 * units_in(fma(value, scale, units_of(-32)), -32), 3,
                          base_row + 1);
    } else {
        double high = __fma_rd(value, scale, units_of(-20));
        double low = fma(value, scale, units_of(-20) - high) + units_of(-52);
        abacus_add_pair(abacus, __double2loint(low), 0, base_row);
        abacus_add_pair(abacus, __double2loint(high), __double2hiint(high), base_row + 2);
    }
}

/* An f64's square needs twice its bits and twice its range, so this works in integers. Scaling by
 * a multiple of half a row lands the square on a row's edge. The origin is that of f64's squares.
 */
DEVICE void abacus_add_f64_square(struct abacus abacus, uint64_t bits)
{
    const int half_row_step = DIGIT_BITS / 2 << 20;
    double value = f64_from_bits(bits);
    unsigned steps = __double2hiint(value) & (0x7ff00000 & -half_row_step);
    double scale = __hiloint2double(__double2hiint(0x1p1023) - steps, 0);
    uint64_t root = (uint64_t)(fabs(value) * scale * 0x1p52);
    uint32_t low = (uint32_t)root;
    uint32_t high = (uint32_t)(root >> 32); /* of 28 bits, so that nothing below overflows */
    uint64_t bottom = (uint64_t)low * low;
    uint64_t middle = (uint64_t)low * (2 * high) + (bottom >> 32);
    uint64_t top = (uint64_t)high * high + (middle >> 32);
    abacus = abacus_raised(abacus, steps, half_row_step);
    abacus_add_pair(abacus, (uint32_t)bottom, 0, 0);
    abacus_add_pair(abacus, (uint32_t)middle, 0, 2);
    abacus_add_pair(abacus, (uint32_t)top, 0, 4);
    abacus_add_pair(abacus, (uint32_t)(top >> 32), 0, 6);
}

/* Moves what a cell holds beyond one digit up a row. Other warps may go on adding meanwhile. */
DEVICE void abacus_carry_cell(struct abacus abacus, int cell)
{
    atomicAdd(&abacus.cells[cell + abacus.columns],
              atomicAnd(&abacus.cells[cell], 0xffff) >> DIGIT_BITS);
}

DEVICE void abacus_carry(struct abacus abacus, unsigned threads)
{
#pragma unroll 4
    for (int i = threadIdx.x; i < (abacus.rows - 1) * abacus.columns; i += threads)
        abacus_carry_cell(abacus, i);
}

/* Adds it all to 32-bit limbs in device memory. Call it after a barrier. */
DEVICE void abacus_drain(struct abacus abacus, unsigned threads, int64_t *limbs)
{
    unsigned lane = this_lane();
#pragma unroll 1
    for (int limb = threadIdx.x / WARP_THREADS; limb < abacus.rows / 2;
         limb += threads / WARP_THREADS) {
        const int *cell = abacus.cells + 2 * limb * abacus.columns + lane;
        int64_t part =
            lane < abacus.columns ? cell[0] + (int64_t)cell[abacus.columns] * (1 << DIGIT_BITS) : 0;
        if (__any_sync(ALL_LANES, part != 0)) {
            part = anyn_warp_sum(part);
            if (lane == 0)
                atomicAdd((unsigned long long *)&limbs[limb], (unsigned long long)part);
        }
    }
}

#endif
