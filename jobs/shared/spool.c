#include "jobs/shared/spool.h"

#include "core/dtype.h"
#include "formats/blame.h"

static struct item streams_of(const struct item *item)
{
    struct item streams = {0};
    for (int side = 0; side < SIDES; side++)
        if (array_is_streamed(item->arrays[side]))
            streams.arrays[side] = item->arrays[side];
    return streams;
}

uint64_t spool_bytes(const struct route *route, const struct item *item)
{
    if (!route->in_c_order || !item_needs_seeking(item))
        return 0;
    struct item streams = streams_of(item);
    return item_bytes(&streams);
}

static anyn_status copy_chunk(void *context, struct chunk chunk, unsigned worker)
{
    (void)worker;
    const struct spool *spool = context;
    for (int side = 0; side < SIDES; side++) {
        if (!chunk.item->arrays[side])
            continue;
        size_t size = size_of(spool->copies[side].dtype);
        TRY(blame(spool->route.names[side], source_write(&spool->files[side], chunk.first * size,
                                                         chunk.data[side], chunk.count * size)));
    }
    return ANYN_OK;
}

anyn_status spool_fill(struct spool *spool, struct scanner *scanner, const struct route *route,
                       const struct item *item)
{
    *spool = (struct spool){*route, *item, .files = {{.descriptor = -1}, {.descriptor = -1}}};
    spool->route.items = &spool->item;
    spool->route.item_count = 1;

    struct item streams = streams_of(item);
    for (int side = 0; side < SIDES; side++) {
        if (!streams.arrays[side])
            continue;
        struct array *copy = spool->item.arrays[side] = &spool->copies[side];
        *copy = *streams.arrays[side];
        copy->source = &spool->files[side];
        copy->offset = 0;
        copy->big_endian = false;
        TRY(blame(route->names[side], source_open_temporary(copy->source, array_bytes(copy))));
    }
    struct route copying = spool->route;
    copying.items = &streams;
    copying.in_c_order = false;
    return scan(scanner, &copying, scan_workers(scanner, &copying), copy_chunk, spool);
}

void spool_free(struct spool *spool)
{
    for (int side = 0; side < SIDES; side++)
        source_close(&spool->files[side]);
}
