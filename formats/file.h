/* A file of any format, as a list of arrays. Messages give the cause; the caller names the file. */
#ifndef ANYN_FORMATS_FILE_H
#define ANYN_FORMATS_FILE_H

#include "formats/array.h"

enum byte_order { ORDER_NOT_GIVEN, ORDER_LITTLE, ORDER_BIG };

/* What the user says about a file; zero is "not given". It supplies what the file does not say, and
 * must agree with what it does. */
struct reading {
    anyn_dtype dtype;
    struct shape shape;
    enum byte_order endian;
    uint64_t offset;
};

struct array_file {
    const struct format *format;
    struct source source;
    struct array *arrays; /* in the order in which a stream must be read */
    size_t array_count;
};

/* Tells the format from the content and lists the arrays. Free the file even if this fails. */
anyn_status array_file_open(struct array_file *file, const char *path,
                            const struct reading *reading);

/* Ends the reading. What was read from a stream can be trusted only once this has succeeded. The
 * list of arrays stays, with every shape known. */
anyn_status array_file_finish(struct array_file *file);

void array_file_free(struct array_file *file);

#endif
