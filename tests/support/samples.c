#include "samples.h"

#include "layout.h"
#include "random.h"

/* A sample being made, and the choices that hold for all of it. */
struct maker {
    struct sample sample;
    struct layout layout;
    uint64_t random;
    uint64_t style;      /* 0 to 2 */
    uint64_t rarity;     /* one element in this many is special */
    uint64_t rank, step; /* a place in the type's order, and a stride through it */
    int lowest_binade, middle_binade;
};

const char *kind_name(enum kind kind)
{
    static const char *const names[KINDS] = {
        "normal",        "uniform-bits", "ascending", "descending",  "constant",
        "near-constant", "ties",         "needles",   "rare-nan",    "common-nan",
        "all-nan",       "infinities",   "zeros",     "subnormals",  "near-overflow",
        "spread",        "cancelling",   "full-top",  "full-middle", "repeated"};
    return names[kind];
}

/* Ranks number the finite values in rising order, from 0 to this. */
static uint64_t last_rank(const struct layout *layout)
{
    return layout->sign ? 2 * layout->largest + 1 : layout->largest;
}

static uint64_t of_rank(const struct layout *layout, uint64_t rank)
{
    if (!layout->fraction_bits)
        return rank ^ layout->sign;
    return rank > layout->largest ? rank - layout->largest - 1
                                  : layout->sign | (layout->largest - rank);
}

static uint64_t with_sign(const struct layout *layout, uint64_t magnitude, bool negative)
{
    if (layout->fraction_bits)
        return magnitude | negative * layout->sign;
    return negative && layout->sign ? -magnitude : magnitude;
}

/* Style 0 is all positive, 1 all negative, and 2 mixed. */
static uint64_t with_styled_sign(struct maker *maker, uint64_t magnitude)
{
    return with_sign(&maker->layout, magnitude,
                     maker->style == 2 ? one_in(&maker->random, 2) : maker->style);
}

static uint64_t in_binade(const struct layout *layout, int binade, uint64_t fraction)
{
    int bits = layout->fraction_bits ? layout->fraction_bits : binade;
    uint64_t magnitude = (uint64_t)(layout->fraction_bits ? binade : 1) << bits;
    magnitude |= fraction & (((uint64_t)1 << bits) - 1);
    return magnitude < layout->largest ? magnitude : layout->largest;
}

/* A sum of four uniform numbers is bell-shaped enough. */
static uint64_t normal(struct maker *maker)
{
    const struct layout *layout = &maker->layout;
    uint64_t bits = random_bits(&maker->random);
    int64_t bell = (int64_t)(int16_t)bits + (int16_t)(bits >> 16) + (int16_t)(bits >> 32) +
                   (int16_t)(bits >> 48);
    if (!layout->fraction_bits)
        return (uint64_t)(layout->bytes == 1 ? bell >> 10 : bell >> 2) +
               (layout->sign ? 0 : layout->largest / 2);
    int log2 = 63 - __builtin_clzll((bell < 0 ? -bell : bell) | 1);
    int binade = layout->bias + log2 - 15;
    uint64_t magnitude = in_binade(layout, binade < 0 ? 0 : binade, random_bits(&maker->random));
    return with_sign(layout, magnitude, bell < 0);
}

/* Of either sign, with any payload. */
static uint64_t any_nan(struct maker *maker)
{
    const struct layout *layout = &maker->layout;
    bool negative = one_in(&maker->random, 2);
    if (!layout->fraction_bits)
        return of_rank(layout, negative ? 0 : last_rank(layout));
    uint64_t lowest = (layout->infinity ? layout->infinity : layout->largest) + 1;
    uint64_t choices = one_in(&maker->random, 4) ? 1 : layout->sign - lowest;
    return with_sign(layout, lowest + random_below(&maker->random, choices), negative);
}

static uint64_t infinity(const struct layout *layout)
{
    return layout->infinity ? layout->infinity : layout->largest;
}

static uint64_t needle_or_hay(struct maker *maker, uint64_t index)
{
    uint64_t inset = maker->style == 0 ? 0 : maker->rank % 70;
    if (index != inset && index + inset + 1 != maker->sample.length)
        return of_rank(&maker->layout, last_rank(&maker->layout) / 4 * 3);
    bool high = (index == inset) == (maker->rank & 1);
    return of_rank(&maker->layout, last_rank(&maker->layout) / 8 * (high ? 7 : 1));
}

static uint64_t spread_out(struct maker *maker)
{
    int binade =
        maker->lowest_binade + (int)random_below(&maker->random, maker->sample.binades + 1);
    return with_styled_sign(maker, in_binade(&maker->layout, binade, random_bits(&maker->random)));
}

/* The most that a window of a given width can be asked to hold. Both its ends come up often enough
 * to be in every batch. */
static uint64_t full(struct maker *maker, int usual_binade, uint64_t usual_fraction)
{
    uint64_t pick = random_below(&maker->random, maker->rank & 1 ? 16 : 200);
    int binade = pick > 1 ? usual_binade : maker->lowest_binade + (int)pick * maker->sample.binades;
    uint64_t fraction = pick > 1 ? usual_fraction : UINT64_MAX;
    return with_sign(&maker->layout, in_binade(&maker->layout, binade, fraction), maker->style);
}

static uint64_t element(struct maker *maker, uint64_t index)
{
    const struct layout *layout = &maker->layout;
    uint64_t *random = &maker->random;
    uint64_t length = maker->sample.length;
    uint64_t rest = last_rank(layout) - maker->rank;
    switch (maker->sample.kind) {
    case NORMAL: return normal(maker);
    case UNIFORM_BITS: return random_bits(random);
    case DESCENDING: index = length - 1 - index; /* fall through */
    case ASCENDING:
        return of_rank(layout,
                       maker->rank + (maker->step ? index * maker->step : index * rest / length));
    case CONSTANT: return of_rank(layout, maker->rank);
    case NEAR_CONSTANT: return of_rank(layout, maker->rank + (rest != 0 && one_in(random, 2)));
    case TIES:
        return of_rank(layout, one_in(random, maker->rarity)
                                   ? maker->rank + rest / 2 * random_below(random, 3)
                                   : maker->rank + rest / 2);
    case NEEDLES: return needle_or_hay(maker, index);
    case RARE_NAN: return one_in(random, length / 2) ? any_nan(maker) : normal(maker);
    case COMMON_NAN: return one_in(random, 3) ? any_nan(maker) : normal(maker);
    case ALL_NAN: return any_nan(maker);
    case INFINITIES:
        if (maker->rank % 4 == 0 && one_in(random, maker->rarity))
            return any_nan(maker);
        return one_in(random, maker->rarity) ? with_styled_sign(maker, infinity(layout))
                                             : normal(maker);
    case ZEROS:
        if (one_in(random, maker->rarity))
            return with_sign(layout, 0, one_in(random, 2));
        return maker->style == 2 ? with_sign(layout, 0, maker->rank & 1)
                                 : with_styled_sign(maker, 1 + random_below(random, 100));
    case SUBNORMALS:
        return with_styled_sign(maker, random_below(random, (uint64_t)2 << layout->fraction_bits) >>
                                           maker->rank % (layout->fraction_bits + 1));
    case NEAR_OVERFLOW:
        if (!layout->fraction_bits && maker->style == 1)
            return of_rank(layout, one_in(random, maker->rarity));
        return with_styled_sign(maker, layout->largest - one_in(random, maker->rarity));
    case FULL_TOP: return full(maker, maker->lowest_binade + maker->sample.binades, UINT64_MAX);
    case FULL_MIDDLE: return full(maker, maker->middle_binade, UINT64_MAX);
    case REPEATED: return full(maker, maker->middle_binade, maker->rank | 1);
    default: return spread_out(maker);
    }
}

/* Leaves a sum so small that a bit lost on the way shows in it. */
static void cancel_large_values(const struct maker *maker, void *data)
{
    const struct layout *layout = &maker->layout;
    uint64_t half = maker->sample.length / 2;
    uint64_t small = in_binade(layout, maker->lowest_binade, UINT64_MAX);
    for (uint64_t i = 0; i < half; i++) {
        uint64_t bits = get_element(layout, data, i);
        uint64_t negated = layout->fraction_bits ? bits ^ layout->sign : -bits;
        set_element(layout, data, (int64_t)(half + i),
                    (bits & ~layout->sign) > small ? negated : 0);
    }
}

static struct maker start_making(const struct sample *sample)
{
    struct maker maker = {*sample, *layout_of(sample->dtype), .random = sample->seed};
    uint64_t *random = &maker.random;
    uint64_t rarities[] = {1, 2, 50, sample->length / 3};
    int room = top_binade(&maker.layout) - sample->binades;
    maker.style = random_below(random, 3);
    maker.rarity = rarities[random_below(random, 4)];
    maker.rank = random_below(random, last_rank(&maker.layout));
    maker.step = (last_rank(&maker.layout) - maker.rank) / (sample->length + 1);
    if (maker.step != 0 && maker.style == 0)
        maker.step = 1;
    maker.lowest_binade =
        one_in(random, 3) ? room * one_in(random, 2) : (int)random_below(random, room + 1);
    maker.middle_binade = maker.lowest_binade + (int)random_below(random, sample->binades + 1);
    return maker;
}

struct sample random_sample(anyn_dtype dtype, uint64_t length, uint64_t *random)
{
    struct sample sample = {.dtype = dtype, .length = length};
    int most = top_binade(layout_of(dtype));
    sample.kind = (enum kind)random_below(random, KINDS);
    sample.binades = (int)random_below(random, (most >> random_below(random, 4)) + 1);
    sample.seed = random_bits(random);
    return sample;
}

void fill_sample(void *data, const struct sample *sample)
{
    struct maker maker = start_making(sample);
    for (uint64_t i = 0; i < sample->length; i++) {
        uint64_t bits = element(&maker, i);
        if (sample->dtype == ANYN_BOOL)
            bits = bits & 0x80 ? 1 + random_below(&maker.random, UINT8_MAX) : 0;
        set_element(&maker.layout, data, (int64_t)i, bits);
    }
    if (sample->kind >= CANCELLING)
        cancel_large_values(&maker, data);
}

void surround_with_poison(void *data, const struct sample *sample, size_t before, size_t after)
{
    const struct layout *layout = layout_of(sample->dtype);
    uint64_t poisons[] = {infinity(layout),
                          layout->fraction_bits ? layout->sign | infinity(layout) : layout->sign,
                          layout->fraction_bits ? UINT64_MAX : layout->largest};
    char *end = (char *)data + sample->length * layout->bytes;
    memset((char *)data - before, 0xff, before);
    memset(end, 0xff, after);
    for (size_t i = 0; (i + 1) * layout->bytes <= before; i++)
        set_element(layout, data, -1 - (int64_t)i, poisons[(i + sample->seed % 2) % 3]);
    for (size_t i = 0; (i + 1) * layout->bytes <= after; i++)
        set_element(layout, end, (int64_t)i, poisons[(i + sample->seed % 2) % 3]);
}
