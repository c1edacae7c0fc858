#include "count/plan.h"

#include <math.h>

static uint32_t root_of(uint64_t x, int degree)
{
    uint32_t root = 0;
    for (uint32_t bit = 1U << 63 / degree; bit != 0; bit /= 2) {
        uint128 power = 1;
        for (int i = 0; i < degree; i++)
            power *= root + bit;
        root += power <= x ? bit : 0;
    }
    return max_u64(root, LAST_SMALL_PRIME);
}

/* A larger y or z means less to sieve but more hard leaves. These are for x of 0, 8, 16 and
 * so on up to 64 bits. Twice or half as much costs some 10%. */
struct tuning tuning_for(uint64_t x, bool on_gpu)
{
    static const struct tuning on_cpus[] = {{16, 16},  {16, 16},  {16, 16},  {16, 16},  {32, 24},
                                            {112, 24}, {224, 28}, {448, 24}, {1024, 24}};
    static const struct tuning on_gpus[] = {{16, 16}, {16, 16},  {16, 16},  {16, 16}, {32, 16},
                                            {64, 24}, {176, 32}, {352, 32}, {576, 32}};
    int bits = highest_bit(x);
    const struct tuning *below = (on_gpu ? on_gpus : on_cpus) + bits / 8;
    uint32_t part = bits % 8;
    return (struct tuning){(below[0].y * (8 - part) + below[1].y * part) / 8,
                           (below[0].z * (8 - part) + below[1].z * part) / 8};
}

static uint32_t scale(uint32_t least, uint32_t sixteenths, uint32_t most)
{
    return min_u64(max_u64((uint64_t)least * sixteenths / 16, least), most);
}

struct plan plan_for(uint64_t x, struct tuning tuning, struct share share)
{
    /* A hard leaf's remainder must fit a signed word. */
    enum { LARGEST_Z = 1 << 30 };
    struct plan plan = {.x = x,
                        .root = root_of(x, 2),
                        .cube_root = root_of(x, 3),
                        .fourth_root = root_of(x, 4),
                        .share = share};
    plan.y = scale(plan.cube_root, tuning.y, min_u64(plan.root, LARGEST_Z));
    plan.z = scale(plan.y, tuning.z, min_u64(plan.root, LARGEST_Z));
    plan.z_root = root_of(plan.z, 2);
    plan.last_mixed = min_u64(plan.z_root, root_of(x, 5));
    return plan;
}

/* Parts are dealt forth and back, which evens out what slope there is. */
static unsigned share_octaves(struct stretch *parts, struct stretch range, struct share share,
                              unsigned octaves)
{
    unsigned count = 0;
    for (unsigned octave = 0; range.lo <= range.hi; octave++) {
        bool is_last = share.count == 1 || octave == octaves - 1 || range.hi / 2 <= range.lo;
        uint64_t lo = is_last ? range.lo : range.hi / 2 + 1;
        uint128 width = (uint128)(range.hi - lo) + 1;
        uint32_t mine = octave % 2 == 0 ? share.number : share.count - 1 - share.number;
        uint128 from = width * mine / share.count;
        uint128 end = width * (mine + 1) / share.count;
        if (from < end)
            parts[count++] = (struct stretch){lo + from, lo + (end - 1)};
        if (is_last)
            break;
        range.hi = lo - 1;
    }
    return count;
}

unsigned share_range(struct stretch parts[MOST_PARTS], struct stretch range, struct share share)
{
    return share_octaves(parts, range, share, MOST_PARTS);
}

unsigned share_pairs(struct stretch parts[MOST_PARTS], const struct plan *plan)
{
    return share_range(parts, (struct stretch){plan->root + 1ULL, plan->x / (plan->y + 1)},
                       plan->share);
}

/* Nearly all the leaves are in the lowest words, and unevenly. So every share sieves those, which
 * costs it little, and takes the leaves of its own primes there. */
unsigned share_hard(struct piece pieces[MOST_PARTS + 1], const struct plan *plan)
{
    enum { HIGH_OCTAVES = 5 };
    uint64_t words = plan->x / plan->z / WORD_NUMBERS + 1;
    uint64_t low = plan->share.count == 1 ? words : divide_up(words, 1 << HIGH_OCTAVES);
    struct stretch high[MOST_PARTS];
    unsigned count =
        share_octaves(high, (struct stretch){low, words - 1}, plan->share, HIGH_OCTAVES);
    pieces[0] = (struct piece){0, low, plan->share};
    for (unsigned i = 0; i < count; i++)
        pieces[i + 1] = (struct piece){high[i].lo, high[i].hi + 1, {0, 1}};
    return count + 1;
}

/* Dusart's bound. */
uint32_t most_primes_to(uint32_t n)
{
    double logarithm = log(n);
    return (uint32_t)(n / logarithm * (1 + 1.2762 / logarithm)) + 1;
}
