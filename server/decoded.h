/* What the server and a decoder say to each other, through one file:
 *
 *     order, outcome, elements of arrays..., (record, extents, name, content, detail)...
 *
 * The server writes the order, and the decoder the rest. They are the same program. */
#ifndef ANYN_SERVER_DECODED_H
#define ANYN_SERVER_DECODED_H

#include "core/status.h"
#include "formats/file.h"

#include <unistd.h>

#define DECODER_OPTION "--decode"

/* A decoder's descriptors. Its arguments after the option are the reading's patterns. */
enum { UPLOAD_DESCRIPTOR = STDIN_FILENO, DECODED_DESCRIPTOR = STDOUT_FILENO };

struct decoder_order {
    struct reading reading; /* its pointers mean nothing */
    uint64_t most_bytes, most_seconds;
};

struct decoder_outcome {
    anyn_status status; /* ANYN_OVERFLOW is for the limit */
    char message[MESSAGE_BYTES];
    uint64_t arrays, first_record;
    uint64_t header_line;
    struct omission omissions[OMISSIONS];
};

enum {
    OUTCOME_OFFSET = sizeof(struct decoder_order),
    ELEMENTS_OFFSET = OUTCOME_OFFSET + sizeof(struct decoder_outcome)
};

/* Where an array's elements are. A held one was in the decoder's memory, and is to be in the
 * server's. One that is not wanted is nowhere. */
enum home { NOWHERE, IN_UPLOAD, IN_COPY, HELD };

enum { NAME_TEXT, CONTENT_TEXT, DETAIL_TEXT, TEXTS };

/* An array, with no field that a stray value would make undefined. */
struct array_record {
    uint32_t home, dtype;
    uint8_t big_endian, fortran_order, is_complex, is_image, is_cmyk;
    uint16_t white, orientation;
    uint32_t axes;
    uint64_t count, offset;
    uint32_t text_bytes[TEXTS]; /* the NUL included; 0 for NULL */
};

/* The whole life of a decoder. It returns only if it cannot give its outcome. */
anyn_status decoder_main(int pattern_count, char **patterns);

#endif
