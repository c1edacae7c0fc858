#include "jobs/compare/tiles.h"

#include "jobs/shared/digits.h"

/* ---- Places -------------------------------------------------------------------------------- */

static bool has_finite_mismatches(const anyn_report *report)
{
    return report->mismatches > report->nonfinite_mismatches;
}

static bool take_earlier(anyn_pair *pair, const anyn_pair *other)
{
    bool is_earlier = other->index < pair->index;
    if (is_earlier)
        *pair = *other;
    return is_earlier;
}

static bool take_worse(anyn_error *error, const anyn_error *other)
{
    if (other->at.index == ANYN_NO_INDEX)
        return false;
    int128 ours = int128_of(error->exact);
    int128 theirs = int128_of(other->exact);
    if (ours == theirs && error->error == other->error)
        return take_earlier(&error->at, &other->at);
    bool is_worse = ours != theirs ? theirs > ours : other->error > error->error;
    if (is_worse)
        *error = *other;
    return is_worse;
}

/* Returns whether it took anything. */
static bool take_places(anyn_report *places, const anyn_report *other)
{
    bool took = take_earlier(&places->first, &other->first);
    took |= take_earlier(&places->first_nonfinite, &other->first_nonfinite);
    took |= take_worse(&places->max_abs, &other->max_abs);
    took |= take_worse(&places->max_rel, &other->max_rel);
    took |= take_worse(&places->max_ulps, &other->max_ulps);
    return took;
}

static void widen_bounds(uint64_t bounds[2], uint64_t low, uint64_t high)
{
    bounds[0] = min_u64(bounds[0], low);
    bounds[1] = max_u64(bounds[1], high);
}

void tiles_merge_places(anyn_report *places, const anyn_report *other)
{
    take_places(places, other);
    for (int axis = 0; axis < ANYN_MAX_AXES; axis++)
        widen_bounds(places->region[axis], other->region[axis][0], other->region[axis][1]);
}

/* From indices in a tile to those in the whole; unless they are not known, and may be its first. */
static void locate_places(anyn_report *report, const struct tile *tile, bool are_known)
{
    anyn_pair *pairs[] = {&report->first, &report->first_nonfinite, &report->max_abs.at,
                          &report->max_rel.at, &report->max_ulps.at};
    for (size_t i = 0; i < sizeof pairs / sizeof(anyn_pair *); i++)
        if (pairs[i]->index != ANYN_NO_INDEX)
            pairs[i]->index = tile_locate(tile, are_known ? pairs[i]->index : 0);
}

/* ---- A tile -------------------------------------------------------------------------------- */

/* Tiles that keep their order are runs of the stored shape, so the partial finds their region. */
static anyn_status start_partial(anyn_compare_partial *partial, const struct item *item,
                                 anyn_comparison comparison)
{
    const struct array *array = item->arrays[0];
    uint64_t stored[MAX_AXES];
    comparison.axes = item_keeps_order(item) ? array->shape.axes : 0;
    comparison.shape = comparison.axes ? stored : NULL;
    for (int axis = 0; axis < comparison.axes; axis++)
        stored[axis] = array->shape.extents[array_axis_stored_as(array, axis)];
    return anyn_compare_start(partial, &comparison);
}

anyn_status tiles_start(anyn_compare_partial *partial, anyn_report *places, const struct item *item,
                        anyn_comparison comparison)
{
    const anyn_pair none = {.index = ANYN_NO_INDEX};
    *places = (anyn_report){.first = none,
                            .first_nonfinite = none,
                            .max_abs.at = none,
                            .max_rel.at = none,
                            .max_ulps.at = none};
    for (int axis = 0; axis < ANYN_MAX_AXES; axis++)
        places->region[axis][0] = UINT64_MAX;
    return start_partial(partial, item, comparison);
}

static bool lies_in_region(const struct tile *tile, const anyn_report *places)
{
    for (int axis = 0; axis < tile->size.axes; axis++) {
        uint64_t low = tile->corner.extents[axis];
        if (low < places->region[axis][0] ||
            low + tile->size.extents[axis] - 1 > places->region[axis][1])
            return false;
    }
    return true;
}

static anyn_status place_tile(anyn_report *places, struct chunk chunk, anyn_comparison comparison,
                              const anyn_options *options)
{
    const struct tile *tile = chunk.tile;
    anyn_report found;
    if (item_keeps_order(chunk.item))
        chunk_transpose(chunk);
    comparison.shape = tile->size.extents;
    TRY(anyn_compare(chunk.data[0], chunk.data[1], chunk.count, &comparison, &found, options));
    locate_places(&found, tile, true);
    take_places(places, &found);
    for (int axis = 0; has_finite_mismatches(&found) && axis < tile->size.axes; axis++)
        widen_bounds(places->region[axis], tile->corner.extents[axis] + found.region[axis][0],
                     tile->corner.extents[axis] + found.region[axis][1]);
    return ANYN_OK;
}

anyn_status tiles_add(anyn_compare_partial *partial, anyn_report *places, struct chunk chunk,
                      anyn_comparison comparison, const anyn_options *options)
{
    bool keeps_order = item_keeps_order(chunk.item);
    anyn_compare_partial alone;
    anyn_report found;
    TRY(start_partial(&alone, chunk.item, comparison));
    TRY(anyn_compare_add(&alone, chunk.data[0], chunk.data[1], chunk.count,
                         keeps_order ? chunk.first : 0, options));
    TRY(anyn_compare_finish(&alone, &found));
    TRY(anyn_compare_merge(partial, &alone));

    locate_places(&found, chunk.tile, !keeps_order);
    bool matters;
    if (keeps_order) {
        anyn_report trial = *places;
        matters = take_places(&trial, &found);
    } else {
        take_places(places, &found);
        matters = has_finite_mismatches(&found) && !lies_in_region(chunk.tile, places);
    }
    return matters ? place_tile(places, chunk, comparison, options) : ANYN_OK;
}

void tiles_finish(anyn_report *report, const anyn_report *places, const struct item *item)
{
    anyn_report totals = *report;
    report->first = places->first;
    report->first_nonfinite = places->first_nonfinite;
    report->max_abs = places->max_abs;
    report->max_rel = places->max_rel;
    report->max_ulps = places->max_ulps;
    const struct array *array = item->arrays[0];
    for (int axis = 0; axis < array->shape.axes; axis++) {
        if (item_keeps_order(item))
            memcpy(report->region[array_axis_stored_as(array, axis)], totals.region[axis],
                   sizeof totals.region[axis]);
        else
            memcpy(report->region[axis], places->region[axis], sizeof places->region[axis]);
    }
}
