/* The bytes of a file, a pipe or standard input. Nothing is mapped, so a file that shrinks while it
 * is read is an error and not a SIGBUS. */
#ifndef ANYN_FORMATS_SOURCE_H
#define ANYN_FORMATS_SOURCE_H

#include "anyn.h"

#include <stdbool.h>

#define UNKNOWN_SIZE UINT64_MAX

enum { SOURCE_HEAD_BYTES = 64 };

struct source {
    int descriptor;
    bool is_stream;    /* it can be read only once, from start to end */
    uint64_t size;     /* a stream's is UNKNOWN_SIZE until a read meets its end */
    uint64_t origin;   /* of a file: where standard input stood when it was handed over */
    uint64_t consumed; /* of a stream */

    /* The first bytes, from which the format is told. Even a stream's can be read again. */
    unsigned char head[SOURCE_HEAD_BYTES];
    size_t head_bytes;
};

static inline bool is_standard_input(const char *path)
{
    return path[0] == '-' && path[1] == '\0';
}

/* Close the source even if this fails. */
anyn_status source_open(struct source *source, const char *path);
void source_close(struct source *source);

/* Reads `bytes` bytes, or fewer only at the end. Threads may read a file at once; a stream's reads
 * must come one at a time and never go back. */
anyn_status source_read(struct source *source, uint64_t offset, void *buffer, size_t bytes,
                        size_t *got);

#endif
