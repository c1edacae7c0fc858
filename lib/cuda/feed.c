#include "cuda/feed.h"

#include "cuda/staging.h"

static bool is_on_cpu(const struct feed *feed)
{
    return feed->placement->device == ANYN_CPU;
}

/* Of one element of each staged array together. */
static size_t staged_bytes(const struct feed *feed)
{
    size_t bytes = 0;
    for (int i = 0; i < feed->array_count; i++)
        bytes += needs_staging(feed->placement, i) ? feed->arrays[i].element_bytes : 0;
    return bytes;
}

static uint64_t portion_length(const struct feed *feed)
{
    enum { ALIGNMENT = 256 }; /* of each array in a buffer */
    size_t bytes = staged_bytes(feed);
    if (bytes != 0)
        return STAGE_BYTES / bytes / ALIGNMENT * ALIGNMENT;
    return is_on_cpu(feed) ? feed->count : feed->most_per_launch;
}

static anyn_status fetch(struct portion *portion, struct feed *feed, uint64_t turn)
{
    const struct placement *placement = feed->placement;
    uint64_t length = portion_length(feed);
    char *buffer = NULL;
    if (staged_bytes(feed) != 0)
        TRY(staging_buffer(&buffer, feed->scratch, &feed->visit, turn));
    portion->start = turn * length;
    portion->count = min_u64(feed->count - portion->start, length);
    for (int i = 0; i < feed->array_count; i++) {
        size_t size = feed->arrays[i].element_bytes;
        portion->arrays[i] = (const char *)feed->arrays[i].data + portion->start * size;
        if (needs_staging(placement, i)) {
            if (!feed->arrays[i].is_output)
                TRY(staging_copy(buffer, portion->arrays[i], portion->count * size, placement,
                                 &feed->visit));
            portion->arrays[i] = buffer;
            buffer += length * size;
        }
    }
    return ANYN_OK;
}

/* The CPU waits for the copies, and for whatever the stream was still writing. */
static anyn_status begin(struct feed *feed, struct portion portion)
{
    return is_on_cpu(feed) ? visit_wait(&feed->visit) : feed->launch(feed, portion);
}

static anyn_status end(struct feed *feed, struct portion portion)
{
    if (is_on_cpu(feed))
        return feed->work_on_cpu(feed, portion);
    return feed->collect ? feed->collect(feed, portion) : visit_wait(&feed->visit);
}

static anyn_status deliver(struct feed *feed, struct portion portion)
{
    for (int i = 0; i < feed->array_count; i++) {
        size_t size = feed->arrays[i].element_bytes;
        if (feed->arrays[i].is_output && needs_staging(feed->placement, i))
            TRY(staging_copy((char *)feed->arrays[i].data + portion.start * size, portion.arrays[i],
                             portion.count * size, feed->placement, &feed->visit));
    }
    return ANYN_OK;
}

static anyn_status feed_portions(struct feed *feed)
{
    struct portion previous = {0};
    for (uint64_t turn = 0; previous.start + previous.count < feed->count; turn++) {
        struct portion portion = {0};
        TRY(fetch(&portion, feed, turn));
        if (turn != 0)
            TRY(end(feed, previous));
        TRY(begin(feed, portion));
        if (turn != 0)
            TRY(deliver(feed, previous));
        previous = portion;
    }
    TRY(end(feed, previous));
    TRY(deliver(feed, previous));
    return is_on_cpu(feed) ? visit_wait(&feed->visit) : ANYN_OK;
}

static anyn_status feed_in_visit(struct feed *feed)
{
    if (is_on_cpu(feed) && staged_bytes(feed) == 0)
        return feed_portions(feed);
    for (int i = 0; i < feed->array_count; i++)
        if (!is_on_cpu(feed) && !needs_staging(feed->placement, i))
            TRY(visit_reach(&feed->arrays[i].data, &feed->visit, &feed->placement->memories[i],
                            feed->arrays[i].name));
    TRY(scratch_borrow(&feed->scratch, &feed->visit));
    return scratch_return(feed->scratch, &feed->visit, feed_portions(feed));
}

anyn_status feed_run(struct feed *feed)
{
    TRY(visit_begin_blocking(&feed->visit, feed->placement->gpu, feed->placement->stream));
    return visit_end(&feed->visit, feed_in_visit(feed));
}
