#include "jobs/shared/route.h"

#include "core/shared.h"
#include "formats/tiles.h"

enum { ITEM_COST = 8192 };

uint64_t item_count(const struct item *item)
{
    uint64_t count = UNKNOWN_SIZE;
    for (int side = 0; side < SIDES; side++)
        if (item->arrays[side])
            count = min_u64(count, item->arrays[side]->count);
    return count;
}

uint64_t item_bytes(const struct item *item)
{
    uint64_t total = 0;
    for (int side = 0; side < SIDES; side++)
        if (item->arrays[side])
            total += min_u64(array_bytes(item->arrays[side]), UNKNOWN_SIZE - total);
    return total;
}

uint64_t route_bytes(const struct route *route)
{
    uint64_t total = 0;
    for (const struct item *item = route->items; item < route->items + route->item_count; item++)
        total += min_u64(item_bytes(item), UNKNOWN_SIZE - total);
    return total;
}

uint64_t item_cost(const struct item *item)
{
    return ITEM_COST + min_u64(item_bytes(item), INT64_MAX);
}

uint64_t route_cost(const struct route *route)
{
    return route->item_count * ITEM_COST + min_u64(route_bytes(route), INT64_MAX);
}

uint64_t item_channels(const struct item *item)
{
    const struct array *array = item->arrays[0];
    return array && item->whole_pixels ? array->shape.extents[array->shape.axes - 1] : 1;
}

bool item_is_tiled(const struct item *item)
{
    return !array_is_in_c_order(item->arrays[0]) || !array_is_in_c_order(item->arrays[1]);
}

bool item_keeps_order(const struct item *item)
{
    return !item->is_marked && arrays_share_other_order(item->arrays[0], item->arrays[1]);
}

bool item_is_streamed(const struct item *item)
{
    for (int side = 0; side < SIDES; side++)
        if (item->arrays[side] && array_is_streamed(item->arrays[side]))
            return true;
    return false;
}
