/* Easy leaves are below their prime's square, so the primality table gives their value. They come
 * in rows: a numerator over each prime of a range. A row's numerator is x over its prime; or, for
 * factors of two primes, over that and the smaller of those, its middle prime. */
#ifndef ANYN_COUNT_EASY_H
#define ANYN_COUNT_EASY_H

#include "count/tables.h"

/* Its sum is `rest`, plus easy_leaf for each index from `direct` to `end`, plus the same from
 * `mirrored` to `end`. */
struct row {
    uint64_t numerator, rest;
    uint32_t direct, mirrored, end;
};

SHARED uint32_t row_start(const struct row *row)
{
    return row->direct < row->mirrored ? row->direct : row->mirrored;
}

SHARED uint32_t easy_leaf(const struct rank *primality, uint64_t numerator, uint64_t divisor)
{
    return rank_at(primality, divide(numerator, divisor));
}

/* The sum of pi(n / q) over the primes q in (above, most] counts the pairs of primes under a
 * hyperbola. Those with q beyond the root of n are counted along the other axis, which is shorter,
 * and mostly has the same terms as the rest of the row. */
SHARED struct row fold_row(const struct tables *tables, uint64_t n, uint32_t above, uint32_t most)
{
    uint32_t direct = primes_to(tables, above);
    uint32_t end = primes_to(tables, most);
    struct row row = {n, 0, direct, end, end};
    if ((uint64_t)most * most <= n)
        return row;
    uint32_t root = square_root(n);
    uint32_t at_fold = primes_to(tables, max_u64(above, root));
    row.mirrored = primes_to(tables, (uint32_t)(n / most));
    row.end = primes_to(tables, min_u64(n / max_u64(above, root), root));
    row.direct = min_u64(direct, row.end);
    row.rest = (uint64_t)row.mirrored * end - (uint64_t)row.end * at_fold;
    return row;
}

/* `middle` is 1 if there is none. */
SHARED struct row easy_row(const struct tables *tables, uint32_t index, uint32_t middle)
{
    const struct plan *plan = &tables->plan;
    struct row row = {0, 0, 0, 0, 0};
    uint64_t p = tables->primes[index];
    uint64_t n = plan->x / (p * middle);
    uint64_t above = max_u64(max_u64(p, middle), max_u64(plan->z / (p * middle), n / (p * p)));
    uint32_t most = min_u64(plan->y, plan->z / middle);
    if (above >= most)
        return row;
    /* The leaves of any later primes are below p, and so are worth 1. */
    uint32_t last_easy = max_u64(above, min_u64(most, n / p));
    if (above < last_easy)
        row = fold_row(tables, n, (uint32_t)above, last_easy);
    uint64_t easy = primes_to(tables, last_easy) - primes_to(tables, (uint32_t)above);
    row.rest += primes_to(tables, most) - primes_to(tables, last_easy) - easy * (index - 1);
    return row;
}

/* Neighbouring rows are taken together, since they divide by the same primes and look at the same
 * parts of the table. Shares take the primes in turn. */
enum { GROUP_ROWS = 32 };

/* The groups of one kind of row. Some at their ends are empty. */
struct groups {
    uint32_t count;
    uint32_t per_prime; /* 0 for the rows with no middle prime. The others' sums are subtracted */
    uint32_t parts;     /* that each is cut into, to keep them short */
};

SHARED struct row row_in_group(const struct tables *tables, struct groups groups, uint32_t group,
                               uint32_t member)
{
    const struct plan *plan = &tables->plan;
    struct row none = {0, 0, 0, 0, 0};
    uint64_t turn = groups.per_prime == 0 ? group * GROUP_ROWS + member : group / groups.per_prime;
    uint64_t index = SMALL_PRIMES + turn * plan->share.count + plan->share.number;
    if (groups.per_prime == 0)
        return index < primes_to(tables, plan->cube_root) ? easy_row(tables, index, 1) : none;
    uint64_t middle = index + 1 + group % groups.per_prime * GROUP_ROWS + member;
    return middle < primes_to(tables, plan->z_root)
               ? easy_row(tables, index, tables->primes[middle])
               : none;
}

#ifndef __CUDACC__

static inline struct groups easy_groups(const struct plan *plan, bool with_middles)
{
    uint32_t primes = most_primes_to(with_middles ? plan->z_root : plan->cube_root) - SMALL_PRIMES;
    uint32_t mine = divide_up(primes, plan->share.count);
    uint32_t per_prime = with_middles ? divide_up(primes, GROUP_ROWS) : 0;
    return (struct groups){with_middles ? mine * per_prime : divide_up(mine, GROUP_ROWS), per_prime,
                           1};
}

#endif

#endif
