#include "axes/cpu_exact.h"

#include "axes/cpu_patch.h"
#include "axes/cpu_tile.h"
#include "reduce/backends.h"

bool suits_single_lines(const struct lines *lines)
{
    const struct query *query = &lines->query;
    const int size = size_of(query->dtype);
    uint64_t shortest = query->work == ADD_INTEGERS ? 1024 : 4096;
    if (shortest_run(query) == UINT64_MAX)
        shortest = 384;
    else if (query->work == ADD_FLOATS && size < 4) /* which a run's kernel must widen first */
        shortest = 512;
    return lines->reduced[0].stride == size && lines->reduced[0].extent >= shortest;
}

static void add_runs(struct partial *partial, const struct lines *lines, int64_t offset,
                     uint64_t from, uint64_t to)
{
    while (from < to) {
        struct patch patch = patch_at(lines, &offset, 1, from, to);
        reduce_on_cpu(partial, patch.data + offset, patch.positions, from, 1);
        from += patch.positions;
    }
}

void add_exactly(struct partial *partials, const struct lines *lines, const int64_t *offsets,
                 size_t count, uint64_t from, uint64_t to)
{
    const size_t size = size_of(lines->query.dtype);
    const size_t room = COPY_BYTES / EXACT_LINES / size;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    if (suits_single_lines(lines)) {
        for (size_t i = 0; i < count; i++)
            add_runs(&partials[i], lines, offsets[i], from, to);
        return;
    }
    for (uint64_t at = from; at < to;) {
        uint64_t start = at;
        uint64_t end = min_u64(to, at + room);
        while (at < end) {
            struct patch patch = patch_at(lines, offsets, count, at, end);
            copy_patch(lines, copy + (at - start) * size, room, 1, patch);
            at += patch.positions;
        }
        for (size_t i = 0; i < count; i++)
            reduce_on_cpu(&partials[i], copy + i * room * size, end - start, start, 1);
    }
}
