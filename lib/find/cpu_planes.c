#include "find/cpu_planes.h"

#include "find/cpu_loops.h"

struct copying {
    struct planes planes;
    const anyn_image *source;
    bool is_sample;
    uint64_t band; /* rows in a task */
};

static void write_values(char *restrict to, const uint16_t *restrict values, size_t count,
                         size_t size)
{
    if (size == sizeof *values)
        memcpy(to, values, count * size);
    for (size_t i = 0; size == 1 && i < count; i++)
        to[i] = (char)values[i];
}

static void copy_row(const struct copying *copying, uint64_t y)
{
    const anyn_image *source = copying->source;
    size_t size = value_bytes(source);
    size_t stride = copying->planes.stride;
    unsigned colours = colours_of(source);
    char *row = copying->planes.values + y * copying->planes.row_stride;
    if (copying->is_sample)
        memset(row, 0, copying->planes.row_stride);
    struct split split;
    for (uint64_t x = 0; x < source->width; x += SPLIT_PIXELS) {
        find_loops()->split(&split, source, x, source->width, y, copying->is_sample);
        for (unsigned colour = 0; colour < colours; colour++)
            write_values(row + colour * stride + x * size, split.channels[colour], split.count,
                         size);
        if (!copying->is_sample)
            continue;
        uint16_t mask[SPLIT_PIXELS];
        for (size_t i = 0; i < split.count; i++)
            mask[i] = source->has_alpha ? -split.channels[colours][i] : UINT16_MAX;
        write_values(row + colours * stride + x * size, mask, split.count, size);
    }
}

static void copy_band(void *context, uint64_t band, unsigned worker)
{
    (void)worker;
    const struct copying *copying = context;
    uint64_t end = min_u64((band + 1) * copying->band, copying->source->height);
    for (uint64_t y = band * copying->band; y < end; y++)
        copy_row(copying, y);
}

anyn_status planes_make(struct planes *planes, struct crew *crew, bool is_sample)
{
    enum { BYTES_IN_A_TASK = 128 << 10, OVERRUN = (RUN + GROUP) * sizeof(uint16_t) };
    const anyn_image *source = is_sample ? &crew->job->sample : &crew->job->image;
    uint64_t width = is_sample ? divide_up(source->width, GROUP) * GROUP : source->width;
    planes->stride = width * value_bytes(source);
    planes->row_stride = planes->stride * (colours_of(source) + is_sample);
    size_t bytes = planes->row_stride * source->height;
    TRY(allocate_scratch(&planes->values, bytes + OVERRUN));
    memset(planes->values + bytes, 0, OVERRUN);
    struct copying copying = {*planes, source, is_sample,
                              divide_up(BYTES_IN_A_TASK, planes->row_stride)};
    crew_run(crew, crew->threads, divide_up(source->height, copying.band), copy_band, &copying);
    return crew_status(crew);
}
