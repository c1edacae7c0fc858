#include "jobs/stats/finite_range.h"

#include "core/rounding.h"
#include "jobs/shared/fold.h"

struct keys {
    uint64_t lowest, highest;
};

static anyn_status start_keys(void *context, void *partial, const struct item *item)
{
    (void)context, (void)item;
    *(struct keys *)partial = (struct keys){UINT64_MAX, 0};
    return ANYN_OK;
}

static anyn_status merge_keys(void *partial, const void *other)
{
    struct keys *ours = partial;
    const struct keys *theirs = other;
    ours->lowest = min_u64(ours->lowest, theirs->lowest);
    ours->highest = max_u64(ours->highest, theirs->highest);
    return ANYN_OK;
}

SHARED void add_keys_as(anyn_dtype dtype, void *partial, struct chunk chunk)
{
    struct keys keys = {UINT64_MAX, 0};
    for (uint64_t i = 0; i < chunk.count; i++) {
        uint64_t bits = element_at(dtype, chunk.data[0], i);
        uint64_t left_out = -(uint64_t)(magnitude_of(dtype, bits) >= lowest_nonfinite(dtype));
        keys.lowest = min_u64(keys.lowest, key_of(dtype, bits) | left_out);
        keys.highest = max_u64(keys.highest, key_of(dtype, bits) & ~left_out);
    }
    (void)merge_keys(partial, &keys);
}

static anyn_status add_keys(void *context, void *partial, struct chunk chunk)
{
    (void)context;
    switch (chunk.item->arrays[0]->dtype) {
    case ANYN_F8_E5M2: add_keys_as(ANYN_F8_E5M2, partial, chunk); break;
    case ANYN_F16: add_keys_as(ANYN_F16, partial, chunk); break;
    case ANYN_BF16: add_keys_as(ANYN_BF16, partial, chunk); break;
    case ANYN_F32: add_keys_as(ANYN_F32, partial, chunk); break;
    default: add_keys_as(ANYN_F64, partial, chunk); break;
    }
    return ANYN_OK;
}

static anyn_status finish_keys(const void *partial, const struct item *item)
{
    const struct keys *keys = partial;
    anyn_dtype dtype = item->arrays[0]->dtype;
    anyn_result *result = item->owner;
    result->min = widen(dtype, bits_of_key(dtype, keys->lowest));
    result->max = widen(dtype, bits_of_key(dtype, keys->highest));
    return ANYN_OK;
}

anyn_status find_finite_range(anyn_result *result, struct item item, struct route route,
                              struct scanner *scanner)
{
    static const struct reducer reducer = {sizeof(struct keys), start_keys, add_keys, merge_keys,
                                           finish_keys};
    anyn_result finite = {0};
    item.owner = &finite;
    route.items = &item;
    route.item_count = 1;
    TRY(fold(scanner, &route, &reducer, NULL));
    TRY(team_add(scanner->team, &finite, sizeof finite));
    result->min = finite.min;
    result->max = finite.max;
    return ANYN_OK;
}
