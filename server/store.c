#include "server/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>

static _Atomic uint64_t stored_bytes;

enum refusal store_append(struct store *store, const void *data, size_t bytes,
                          const struct limits *limits)
{
    if (!store->is_open)
        ADMIT(refuse_as(NO_ROOM, source_open_temporary(&store->file, 0)));
    store->is_open = true;
    uint64_t offset = store->file.size;
    store->file.size += bytes;
    if (atomic_fetch_add(&stored_bytes, bytes) + bytes > limits->disk_bytes)
        return FAIL(NO_ROOM,
                    "the requests in hand fill the limit of %" PRIu64
                    " bytes on disk (--max-disk); try again later",
                    limits->disk_bytes);
    return refuse_as(NO_ROOM, source_write(&store->file, offset, data, bytes));
}

int store_share(const struct store *store)
{
    return fcntl(store->file.descriptor, F_DUPFD_CLOEXEC, 0);
}

void store_free(struct store *store)
{
    stored_bytes -= store->file.size;
    if (store->is_open)
        source_close(&store->file);
    *store = (struct store){0};
}
