/* Reading arrays in C order, whatever order they are stored in. The shape is cut into tiles that
 * are made of long runs in every one of those orders, so each byte is read once, in few calls. */
#ifndef ANYN_FORMATS_TILES_H
#define ANYN_FORMATS_TILES_H

#include "formats/array.h"

struct tiling {
    const struct shape *whole;
    struct shape size; /* of every tile but those at the far edges */
    uint64_t count;
};

struct tile {
    const struct shape *whole;
    struct shape corner, size;
    uint64_t count;     /* of elements */
    uint64_t run_count; /* of them at a time are consecutive in the C order of the whole */
};

/* Whether reading it in storage order gives C order. What is not numbers has no other order. */
bool array_is_in_c_order(const struct array *array);

/* Whether two arrays of one shape are stored in one order, which is not C's. */
bool arrays_share_other_order(const struct array *a, const struct array *b);

/* An array as stored is a C array with its axes rearranged. This is where one of those came from.
 */
int array_axis_stored_as(const struct array *array, int stored_axis);

/* Tiles of at most `most` elements for two arrays of one shape, which is not empty. `whole_pixels`
 * keeps the last axis in one piece, and `most` must allow for that. */
struct tiling tiling_of(const struct array *a, const struct array *b, uint64_t most,
                        bool whole_pixels);

/* Tiles that are each one run of the array as it is stored. */
struct tiling tiling_as_stored(const struct array *array, uint64_t most);

struct tile tile_at(const struct tiling *tiling, uint64_t index);

/* The index in the whole of one of the tile's elements, both in C order. */
uint64_t tile_locate(const struct tile *tile, uint64_t element);

/* Where its first element is in the array's storage order. */
uint64_t tile_stored_at(const struct tile *tile, const struct array *array);

/* Copies a tile that is in the array's storage order into C order. */
void tile_transpose(const struct tile *tile, const struct array *array, char *to, const char *from);

/* Reads a tile into `buffer` in C order, by way of `spare`, which is as large. A stream can be read
 * only as one tile, and `got` is as for array_read. */
anyn_status tile_read(const struct tile *tile, const struct array *array, char *buffer, void *spare,
                      size_t *got);

#endif
