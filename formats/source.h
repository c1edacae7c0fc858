/* The bytes of a file, a pipe, standard input or a decompressor. A file that shrinks while it is
 * read is an error. */
#ifndef ANYN_FORMATS_SOURCE_H
#define ANYN_FORMATS_SOURCE_H

#include "formats/buffer.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#define UNKNOWN_SIZE UINT64_MAX

enum { SOURCE_HEAD_BYTES = 512 }; /* enough to tell text from numbers */

/* Gives a stream's next bytes: fewer than asked for only at its end. */
typedef anyn_status pull_function(void *context, char *buffer, size_t bytes, size_t *got);

struct source {
    const char *part; /* for messages: which shard or member of a file this is; or NULL */
    int descriptor;
    pull_function *pull; /* in place of a descriptor */
    void *pull_context;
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

static inline bool source_starts_with(const struct source *source, const char *bytes, size_t count)
{
    return source->head_bytes >= count && memcmp(source->head, bytes, count) == 0;
}

/* Where lseek would go, for libraries that seek. */
static inline uint64_t source_position(const struct source *source, uint64_t now, uint64_t offset,
                                       int whence)
{
    if (whence == SEEK_SET)
        return offset;
    return offset + (whence == SEEK_CUR ? now : source->size);
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Close the source even if this fails. */
anyn_status source_open(struct source *source, const char *path);
anyn_status source_open_stream(struct source *source, pull_function *pull, void *context);
void source_close(struct source *source);

/* The steps of source_open. Only the second waits for a pipe's writer. */
anyn_status source_connect(struct source *source, const char *path);
anyn_status source_start(struct source *source);

bool source_is_file(const struct source *source, const struct stat *file);

/* Reads `bytes` bytes, or fewer only at the end. Threads may read a file at once; a stream's reads
 * must come one at a time and never go back. */
anyn_status source_read(struct source *source, uint64_t offset, void *buffer, size_t bytes,
                        size_t *got);

/* Sets a stream's size if that is at most `expected`. */
anyn_status source_look_for_end(struct source *source, uint64_t expected);

/* Reads into an empty buffer, with a NUL after the bytes. Memory is taken only for bytes that
 * exist, so `bytes` may be a header's unchecked claim. Free the buffer even if this fails. */
anyn_status source_load(struct source *source, uint64_t offset, uint64_t bytes,
                        struct buffer *buffer);

/* Loads everything, or refuses a source past the limit for `kind`, such as "an image". */
anyn_status source_load_whole(struct source *source, uint64_t limit, const char *kind,
                              struct buffer *buffer);

/* A file in TMPDIR that has no name and goes when it is closed. Its `size` bytes are to be written,
 * by any threads in any order, before they are read. */
anyn_status source_open_temporary(struct source *source, uint64_t size);
anyn_status source_write(const struct source *temporary, uint64_t offset, const void *data,
                         size_t bytes);

/* Lets a stream be read in any order, by moving what is left of it to a temporary file. */
anyn_status source_make_seekable(struct source *source);

#endif
