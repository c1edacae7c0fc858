/* The sample or the image, on its way from a file to the search. */
#ifndef ANYN_JOBS_FIND_SIDE_H
#define ANYN_JOBS_FIND_SIDE_H

#include "find/rule.h"
#include "formats/buffer.h"

enum { SAMPLE, IMAGE };

struct find_side {
    const char *path;
    anyn_image pixels; /* with no gaps; until the sides are matched, of any integer type */
    void *owned;       /* their memory */
    bool is_image;     /* its type gives white, where an array's values are only numbers */
    bool is_cmyk;
};

static inline const char *side_name(int side)
{
    return side == SAMPLE ? "sample" : "image";
}

static inline uint64_t pixel_count_of(const anyn_image *pixels)
{
    return pixels->width * pixels->height;
}

/* Sentences on what was done to the pixels. Each step has at most one for each side. */
struct find_notes {
    int count;
    char texts[10][128];
};

void find_note(struct find_notes *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
