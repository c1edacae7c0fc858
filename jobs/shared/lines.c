#include "jobs/shared/lines.h"

#include "core/shared.h"
#include "cpu/threads.h"
#include "formats/buffer.h"
#include "jobs/shared/shortage.h"

#include <stdio_ext.h>

enum {
    PAGES = 16,            /* in a round, and so the most threads */
    FEWEST_LINES = 128,    /* on a page, to repay a thread */
    MOST_LINES = 1024,     /* a round then takes far longer than waking the threads does */
    PAGE_BYTES = 256 << 10 /* at most */
};

/* Lines that one thread writes to memory. If that fails, they are written again in their turn. */
struct page {
    _Alignas(64) struct buffer text;
    uint64_t first, end;
    bool is_whole;
};

struct round {
    struct page pages[PAGES];
    line_writer *write;
    const void *context;
};

static void write_each(FILE *out, const struct round *round, uint64_t first, uint64_t end)
{
    for (uint64_t line = first; line < end && !ferror(out); line++)
        round->write(out, round->context, line);
}

static ssize_t keep(void *context, const char *data, size_t bytes)
{
    struct page *page = context;
    page->is_whole &=
        page->text.size + bytes <= PAGE_BYTES && buffer_append(&page->text, data, bytes) == ANYN_OK;
    return page->is_whole ? (ssize_t)bytes : 0;
}

static void fill_page(void *context, uint64_t number, unsigned worker)
{
    (void)worker;
    struct round *round = context;
    struct page *page = &round->pages[number];
    FILE *out = fopencookie(page, "w", (cookie_io_functions_t){.write = keep});
    page->is_whole = out != NULL;
    page->text.size = 0;
    if (!out)
        return;
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    bool was_short = shortage_noted();
    write_each(out, round, page->first, page->end);
    fclose(out);
    page->is_whole &= !shortage_restore(was_short);
}

/* Returns how many lines would half fill a page of the next round. */
static uint64_t write_round(FILE *out, struct round *round, uint64_t pages, uint64_t lines)
{
    parallel_for(pages, 0, fill_page, round);
    size_t longest = 0;
    for (const struct page *page = round->pages; page < round->pages + pages; page++) {
        longest = max_u64(longest, page->is_whole ? page->text.size : PAGE_BYTES);
        if (!page->is_whole)
            write_each(out, round, page->first, page->end);
        else if (page->text.size != 0)
            fwrite(page->text.data, 1, page->text.size, out);
    }
    return min_u64(lines * PAGE_BYTES / 2 / max_u64(longest, 1) + 1, MOST_LINES);
}

void write_lines(FILE *out, uint64_t count, line_writer *write, const void *context)
{
    struct round round = {.write = write, .context = context};
    if (threads_for(count / FEWEST_LINES, 0) <= 1) {
        write_each(out, &round, 0, count);
        return;
    }
    for (uint64_t next = 0, lines = FEWEST_LINES; next < count && !ferror(out);) {
        uint64_t pages = 0;
        for (; pages < PAGES && next < count; pages++) {
            round.pages[pages].first = next;
            round.pages[pages].end = next = min_u64(next + lines, count);
        }
        lines = write_round(out, &round, pages, lines);
    }
    for (int i = 0; i < PAGES; i++)
        free(round.pages[i].text.data);
}
