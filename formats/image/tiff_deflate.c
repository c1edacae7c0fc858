/* libtiff stops inflating a block when it has the bytes that it wants. If damage has made the block
 * longer, it never reaches the checksum, and hands over wrong pixels without a word. */
#include "core/shared.h"
#include "cpu/threads.h"
#include "formats/image/tiff_page.h"
#include "formats/libz.h"

#include <stdatomic.h>

enum { STEP_BYTES = 1 << 15, TASK_BYTES = 1 << 18 };

struct inspection {
    struct source *source;
    uint64_t *offsets, *sizes;
    uint64_t count, blocks_a_task, most_bytes;
    bool bits_are_reversed;
    atomic_bool is_damaged, lacks_memory;
};

/* Gives zlib's last word on the block, which is Z_STREAM_END if that is sound. */
static int inflate_block(const struct inspection *page, uint64_t index, z_stream *stream)
{
    unsigned char in[STEP_BYTES];
    unsigned char unwanted[STEP_BYTES];
    int outcome = libz.inflateReset(stream);
    stream->avail_in = 0;
    while (outcome == Z_OK && stream->total_out <= page->most_bytes) {
        if (stream->avail_in == 0) {
            size_t got;
            if (source_read(page->source, page->offsets[index] + stream->total_in, in,
                            min_u64(sizeof in, page->sizes[index] - stream->total_in),
                            &got) != ANYN_OK)
                return Z_ERRNO;
            if (page->bits_are_reversed)
                libtiff.TIFFReverseBits(in, (tmsize_t)got);
            stream->next_in = in;
            stream->avail_in = got;
        }
        stream->next_out = unwanted;
        stream->avail_out = sizeof unwanted;
        outcome = libz.inflate(stream, Z_NO_FLUSH);
    }
    return stream->total_out <= page->most_bytes ? outcome : Z_DATA_ERROR;
}

static void inspect_blocks(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    struct inspection *page = context;
    z_stream stream = {0};
    int outcome = libz_start(&stream, MAX_WBITS) == Z_OK ? Z_STREAM_END : Z_MEM_ERROR;
    uint64_t end = min_u64((task + 1) * page->blocks_a_task, page->count);
    for (uint64_t i = task * page->blocks_a_task; i < end && outcome == Z_STREAM_END; i++)
        outcome = inflate_block(page, i, &stream);
    libz.inflateEnd(&stream);
    if (outcome != Z_STREAM_END)
        *(outcome == Z_MEM_ERROR ? &page->lacks_memory : &page->is_damaged) = true;
}

anyn_status tiff_check_deflated(TIFF *tiff, struct source *source, uint64_t blocks,
                                uint64_t block_bytes, uint64_t most_bytes)
{
    TRY(libz_load());
    struct inspection page = {
        .source = source,
        .count = blocks,
        .blocks_a_task = divide_up(TASK_BYTES, block_bytes),
        .most_bytes = most_bytes,
        .bits_are_reversed = tiff_short(tiff, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB,
    };
    libtiff.TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &page.offsets); /* or those of tiles */
    libtiff.TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &page.sizes);
    parallel_for(divide_up(blocks, page.blocks_a_task), 0, inspect_blocks, &page);
    if (page.is_damaged)
        return FAIL(ANYN_INVALID, "is damaged: a deflated strip or tile fails its checksum, or is "
                                  "too long for its pixels");
    return page.lacks_memory ? out_of_memory() : ANYN_OK;
}
