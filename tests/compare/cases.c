#include "cases.h"

#include "layout.h"
#include "random.h"
#include "samples.h"
#include "testing.h"

#include <math.h>

/* The palette's parts. Most pairs come from the first two. */
enum { EQUAL = 0, USUAL = 32, ODD = 224 };

long double value_of_bits(anyn_dtype dtype, uint64_t bits)
{
    const struct layout *layout = layout_of(dtype);
    uint64_t magnitude = bits & ~layout->sign;
    if (!layout->fraction_bits)
        return dtype == ANYN_BOOL ? bits != 0 : (long double)magnitude - (bits & layout->sign);
    uint64_t hidden = (uint64_t)1 << layout->fraction_bits;
    int binade = magnitude < hidden ? 1 : (int)(magnitude >> layout->fraction_bits);
    long double value = ldexpl(magnitude < hidden ? magnitude : hidden | (magnitude & (hidden - 1)),
                               binade - layout->bias - layout->fraction_bits);
    if (magnitude > layout->largest)
        value = magnitude == layout->infinity ? INFINITY : NAN;
    return bits & layout->sign ? -value : value;
}

static uint64_t wrapped(anyn_dtype dtype, uint64_t bits)
{
    return bits & UINT64_MAX >> (64 - 8 * layout_of(dtype)->bytes);
}

/* The element next to a value on the side of zero, by bisection. */
static uint64_t bits_near(anyn_dtype dtype, long double value)
{
    const struct layout *layout = layout_of(dtype);
    uint64_t low = 0;
    uint64_t high = layout->largest + (isfinite(value) ? 0 : layout->infinity != 0);
    if (isnan(value) && layout->fraction_bits)
        return layout->sign - 1;
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (value_of_bits(dtype, middle) <= fabsl(value))
            low = middle;
        else
            high = middle - 1;
    }
    if (!signbit(value))
        return low;
    return layout->fraction_bits ? low | layout->sign : layout->sign ? wrapped(dtype, -low) : 0;
}

static void draw(uint64_t *to, anyn_dtype dtype, int count, bool is_tame, uint64_t *random)
{
    uint64_t data[PALETTE];
    struct sample sample = random_sample(dtype, count, random);
    sample.kind = is_tame ? NORMAL : sample.kind;
    fill_sample(data, &sample);
    for (int i = 0; i < count; i++)
        to[i] = get_element(layout_of(dtype), data, i);
}

static uint64_t special(anyn_dtype dtype, uint64_t *random)
{
    const struct layout *layout = layout_of(dtype);
    uint64_t values[] = {0,
                         1,
                         layout->largest,
                         layout->largest + 1,
                         layout->sign - 1,
                         ((uint64_t)1 << 53) + 1,
                         random_bits(random)};
    return wrapped(dtype, values[random_below(random, COUNT_OF(values))] ^
                              (one_in(random, 2) ? layout->sign : 0));
}

enum relation { ONE_STEP, FEW_STEPS, GROWING, UNRELATED, UNWRITTEN, SCALED, NEGATED, RELATIONS };

static void fill_palette(struct compare_case *c, uint64_t *random)
{
    anyn_dtype a_dtype = c->comparison.a_dtype;
    anyn_dtype b_dtype = c->comparison.b_dtype;
    enum relation relation = random_below(random, RELATIONS);
    bool is_tame = one_in(random, 2);
    draw(c->a, a_dtype, PALETTE, is_tame, random);
    draw(c->b, b_dtype, PALETTE, is_tame, random);
    for (int i = 0; i < PALETTE; i++) {
        if (i >= ODD || (i < USUAL && one_in(random, 8)))
            c->b[i] = i >= ODD ? special(b_dtype, random) : 0;
        long double b = value_of_bits(b_dtype, c->b[i]);
        uint64_t same = a_dtype == b_dtype ? c->b[i] : bits_near(a_dtype, b);
        uint64_t related[RELATIONS] = {[ONE_STEP] = same ^ 1,
                                       [FEW_STEPS] = same + random_below(random, 7) - 3,
                                       [GROWING] = same + (i - USUAL),
                                       [UNRELATED] = c->a[i],
                                       [UNWRITTEN] = 0,
                                       [SCALED] =
                                           relation == SCALED ? bits_near(a_dtype, b * 1.1L) : 0,
                                       [NEGATED] = same ^ layout_of(a_dtype)->sign};
        bool stays = i < USUAL || (i >= ODD && one_in(random, 3));
        c->a[i] = stays ? same : i >= ODD ? special(a_dtype, random) : related[relation];
        c->a[i] = wrapped(a_dtype, c->a[i]);
    }
}

/* A tolerance is often just that of one of the pairs, so that both sides of the edge are met. */
static void choose_rule(struct compare_case *c, uint64_t *random)
{
    anyn_comparison *how = &c->comparison;
    uint64_t edge = USUAL + random_below(random, ODD - USUAL);
    long double b = value_of_bits(how->b_dtype, c->b[edge]);
    double size = (double)fabsl(value_of_bits(how->a_dtype, c->a[edge]) - b);
    double ratio = size / (double)fabsl(b);
    how->flags = one_in(random, 4) ? ANYN_NAN_DIFFERS : 0;
    switch (random_below(random, 8)) {
    case 0: return;
    case 1: how->flags |= ANYN_BITWISE; return;
    case 2: how->flags |= ANYN_COUNT_ONLY | (one_in(random, 3) ? ANYN_BITWISE : 0); return;
    case 3: how->flags |= ANYN_AUTO_TOLERANCE; return;
    default: break;
    }
    how->atol = one_in(random, 2) && isfinite(size) ? size : 0;
    how->rtol = one_in(random, 2) && isfinite(ratio) ? ratio : 0;
    how->ulps = one_in(random, 2)   ? 0
                : one_in(random, 4) ? UINT64_MAX >> random_below(random, 64)
                                    : random_below(random, 4);
}

static void choose_shape(struct compare_case *c, uint64_t count, uint64_t *random)
{
    static const uint64_t longest[] = {1, 4, 40, 700, 9000};
    int axes = (int)random_below(random, CASE_AXES + 1);
    uint64_t inner = 1;
    for (int axis = axes - 1; axis > 0; axis--) {
        uint64_t extent =
            1 + random_below(random, longest[random_below(random, COUNT_OF(longest))]);
        c->shape[axis] = extent * inner <= count ? extent : 1;
        inner *= c->shape[axis];
    }
    c->shape[0] = count / inner;
    c->count = c->shape[0] * inner;
    c->comparison.axes = axes;
    c->comparison.shape = c->shape;
}

/* Unequal pairs lie within a box, thinly or thickly. In order, the palette's errors often grow. */
static void scatter(struct compare_case *c, uint64_t *random)
{
    static const uint64_t rarities[] = {1, 1, 3, 100, 30000};
    int axes = c->comparison.axes ? c->comparison.axes : 1;
    uint64_t low[CASE_AXES];
    uint64_t high[CASE_AXES];
    uint64_t at[CASE_AXES] = {0};
    for (int axis = 0; axis < axes; axis++) {
        bool is_whole = one_in(random, 2);
        low[axis] = is_whole ? 0 : random_below(random, c->shape[axis]);
        high[axis] = is_whole ? c->shape[axis]
                              : low[axis] + random_below(random, c->shape[axis] - low[axis]);
    }
    uint64_t rarity = rarities[random_below(random, COUNT_OF(rarities))];
    uint64_t oddity = one_in(random, 2) ? UINT64_MAX : rarities[random_below(random, 3) + 2];
    uint64_t equal_kinds = one_in(random, 4) ? 1 : USUAL;
    bool is_in_order = one_in(random, 3);
    c->picks = allocate(c->count + 1);
    for (uint64_t i = 0; i < c->count; i++) {
        bool is_inside = true;
        for (int axis = 0; axis < axes; axis++)
            is_inside &= at[axis] >= low[axis] && at[axis] <= high[axis];
        if (!is_inside || !one_in(random, rarity))
            c->picks[i] = EQUAL + random_below(random, equal_kinds);
        else if (one_in(random, oddity))
            c->picks[i] = ODD + random_below(random, PALETTE - ODD);
        else
            c->picks[i] = USUAL + (is_in_order ? i * (ODD - USUAL) / c->count
                                               : random_below(random, ODD - USUAL));
        for (int axis = axes - 1; axis >= 0 && ++at[axis] == c->shape[axis]; axis--)
            at[axis] = 0;
    }
}

void make_compare_case(struct compare_case *c, anyn_dtype a_dtype, anyn_dtype b_dtype,
                       uint64_t count, uint64_t *random)
{
    *c = (struct compare_case){.comparison = {.a_dtype = a_dtype, .b_dtype = b_dtype}};
    fill_palette(c, random);
    choose_rule(c, random);
    choose_shape(c, count, random);
    scatter(c, random);
}
