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
    bool is_image;     /* it has a white, where an array's values are only numbers */
    bool is_cmyk;
    uint16_t white; /* if it is an image of u8 or u16 */
};

static inline const char *side_name(int side)
{
    return side == SAMPLE ? "sample" : "image";
}

static inline uint64_t pixel_count_of(const anyn_image *pixels)
{
    return pixels->width * pixels->height;
}

/* Frees the old ones. */
void replace_values(struct find_side *side, void *values, anyn_dtype dtype);

/* Sentences on what was done to the pixels. Each step has at most one for each side. */
struct find_notes {
    int count;
    char texts[12][128];
};

void find_note(struct find_notes *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
