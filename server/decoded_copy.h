/* What a decoder made of an upload. The upload may have taken the decoder over, so nothing in it is
 * believed unchecked. */
#ifndef ANYN_SERVER_DECODED_COPY_H
#define ANYN_SERVER_DECODED_COPY_H

#include "server/decoder_process.h"

/* Start from zeros. */
struct decoded_copy {
    bool is_open;
    struct source file;
    struct buffer records; /* arrays point into them */
};

/* Lists a recognised file's arrays, which last as long as the copy. DECODED_LIMIT comes with no
 * message. */
enum refusal decoded_copy_make(struct decoded_copy *copy, struct array_file *file,
                               const struct decoder_order *order, const struct listener *listener);

/* Lists them from a copy that a decoder has written. */
enum refusal decoded_copy_list(struct decoded_copy *copy, struct array_file *file,
                               const struct reading *reading);

/* Leaves it as zeros. */
void decoded_copy_free(struct decoded_copy *copy);

#endif
