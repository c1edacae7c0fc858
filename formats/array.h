/* An array as a file stores it, and reading its elements. */
#ifndef ANYN_FORMATS_ARRAY_H
#define ANYN_FORMATS_ARRAY_H

#include "formats/shape.h"
#include "formats/source.h"

struct array {
    char *name; /* NULL for a file's only, unnamed array */
    anyn_dtype dtype;
    uint64_t count; /* UNKNOWN_SIZE for one that ends where a stream does, until that is reached */
    bool big_endian;
    bool fortran_order;
    bool is_complex; /* the last axis is (real, imaginary), stored side by side in either order */
    bool is_image;   /* its axes are height, width and channels */
    bool is_cmyk;    /* so an image's fourth channel is not alpha */
    bool is_longer;  /* than its shape says: it is a stream that was not read to its end */

    /* What a viewer would apply to an image, and reading has not. Each is 0 if the file has none.
     */
    uint16_t white; /* the level of u16 samples that stands for it */
    uint16_t orientation;

    /* What it holds if not numbers, such as "strings", and which: "'<U3'". Its content then reads
     * as `count` elements of u8, whatever the shape. Two such arrays are identical if these texts,
     * the shapes, the orders and the contents are. */
    const char *not_numbers;
    char *detail;

    /* The elements are in a source, from `offset`; or, with no source, decoded in `held`. */
    struct source *source;
    uint64_t offset;
    char *held;
    size_t member; /* which of an archive's it is */

    struct shape shape; /* last, so that the rest and its first extents share cache lines */
};

/* What an array that is not numbers holds, in brief: "strings ('<U3')". */
struct array_content {
    char text[160];
};
struct array_content array_content(const struct array *array);

/* Whether its elements can be read only once, in order, by one thread at a time. */
static inline bool array_is_streamed(const struct array *array)
{
    return array->source && array->source->is_stream;
}

/* Raw numbers in a pipe have one axis, of a length that only the end will tell. */
static inline bool array_has_open_end(const struct array *array)
{
    return array->count == UNKNOWN_SIZE && !array->not_numbers;
}

/* UNKNOWN_SIZE if its count is. */
uint64_t array_bytes(const struct array *array);

/* Reads `count` elements in storage order, from position `first`, in this machine's byte order.
 * Only a stream gives fewer than the array has, and ending the array or its file then says if that
 * is wrong. */
anyn_status array_read(const struct array *array, uint64_t first, size_t count, void *buffer,
                       size_t *got);

/* Checks that the array ends exactly at byte `size` of its source; one of unknown count becomes the
 * array that does. */
anyn_status array_check_ends_at(struct array *array, uint64_t size);

/* The same for the end of its source. What is left of a stream is passed over. */
anyn_status array_check_fills(struct array *array);

void array_free(struct array *array);

#endif
