/* A long, thin image leaves most of a vector, a tile or a transform's block empty. So a back end
 * may take the map of a folded search instead, and read the scores from that.
 *
 * The image is cut across its length into segments, which are laid on their sides, one below
 * another. Each runs on into the next as far as the sample reaches. A sample that is longer than a
 * segment is cut in the same way, and is transparent in the rows between its parts. Here are 2 rows
 * in segments of 4, with a sample of 6 x 1:
 *
 *     abcdefghijkl     uvwxyz          abcdefg     uvwx
 *     ABCDEFGHIJKL                     ABCDEFG     ....
 *                                      efghijk     yz..
 *                                      EFGHIJK
 *                                      ijkl...
 *                                      IJKL...                                                  */
#ifndef ANYN_FIND_FOLD_H
#define ANYN_FIND_FOLD_H

#include "find/rule.h"

struct fold {
    uint32_t breadth; /* of the image, and so a segment's rows; 0 if it is not folded */
    unsigned bits;    /* a segment's length is 2 to this */
    bool is_upright;  /* the image's length runs down */
};

SHARED uint64_t length_of(struct fold fold, const anyn_image *image)
{
    return fold.is_upright ? image->height : image->width;
}

SHARED uint64_t breadth_of(struct fold fold, const anyn_image *image)
{
    return fold.is_upright ? image->width : image->height;
}

SHARED struct position folded_position(struct fold fold, uint32_t x, uint32_t y)
{
    uint32_t along = fold.is_upright ? y : x;
    return (struct position){along & ((1U << fold.bits) - 1),
                             (along >> fold.bits) * fold.breadth + (fold.is_upright ? x : y)};
}

/* Writes every `step`th pixel of a row of the folded image or sample, from `first` up to `end`.
 * Those that stand for none are zeros, and an alpha that `from` lacks is 1. */
SHARED void fold_pixels(struct fold fold, const anyn_image *to, const anyn_image *from,
                        struct position first, uint32_t end, unsigned step)
{
    uint32_t start = first.y / fold.breadth << fold.bits;
    uint32_t side = first.y % fold.breadth;
    bool is_blank = side >= breadth_of(fold, from) || start >= length_of(fold, from);
    uint32_t count = is_blank ? 0 : min_u64(length_of(fold, from) - start, end);
    const uint8_t *source = is_blank          ? NULL
                            : fold.is_upright ? pixel_at(from, side, start)
                                              : pixel_at(from, start, side);
    int64_t stride = fold.is_upright ? from->pitch : (int64_t)pixel_bytes(from);
    uint8_t *row = (uint8_t *)pixel_at(to, 0, first.y);
    uint64_t size = pixel_bytes(to);
    for (unsigned byte = 0; byte < size; byte++) {
        bool is_given = byte < pixel_bytes(from);
        uint64_t x = first.x;
        for (; x < count; x += step)
            row[x * size + byte] = is_given ? source[(int64_t)x * stride + byte] : 1;
        for (; x < end; x += step)
            row[x * size + byte] = 0;
    }
}

#endif
