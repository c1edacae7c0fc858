/* An array as a file stores it, and reading its elements. */
#ifndef ANYN_FORMATS_ARRAY_H
#define ANYN_FORMATS_ARRAY_H

#include "formats/shape.h"
#include "formats/source.h"

struct array {
    char *name;              /* NULL for a file's only, unnamed array */
    const char *not_numbers; /* what it holds instead, such as "strings"; the rest is then unset */
    anyn_dtype dtype;
    struct shape shape;
    uint64_t count;  /* UNKNOWN_SIZE for one that ends where a stream does, until that is reached */
    uint64_t offset; /* of its first byte */
    bool big_endian;
    bool fortran_order;
    bool is_complex; /* the last axis is (real, imaginary), stored side by side in either order */
};

/* Reads `count` elements in storage order, from position `first`, in this machine's byte order.
 * Only a stream gives fewer than the array has, and array_check_fills then says if that is wrong.
 * The rules of source_read apply. */
anyn_status array_read(const struct array *array, struct source *source, uint64_t first,
                       size_t count, void *buffer, size_t *got);

/* Checks that the array ends exactly where the source does; one of unknown count becomes the 1-D
 * array that does. For a stream, the array must have been read. */
anyn_status array_check_fills(struct array *array, struct source *source);

#endif
