/* The image at its full size, with a frame around each match. */
#ifndef ANYN_JOBS_FIND_PICTURE_H
#define ANYN_JOBS_FIND_PICTURE_H

#include "formats/image/png_writer.h"
#include "jobs/find/side.h"

/* Start from zeros, and free `dots`. */
struct canvas {
    struct colour *dots;
    int64_t width, height;
};

/* From pixels of u8 or u16. */
anyn_status canvas_start(struct canvas *canvas, const struct find_side *image);

void canvas_mark(struct canvas *canvas, const anyn_image *sample, const anyn_match *matches,
                 uint64_t count);

#endif
