#include "formats/source.h"

#include "core/shared.h"
#include "formats/blame.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

/* The most that Linux allows without privileges. With the default 64 KiB, the writer and the reader
 * spend their time waking each other. */
enum { PIPE_BYTES = 1 << 20 };

static anyn_status system_failure(void)
{
    char text[128];
    return FAIL(ANYN_INVALID, "%s", strerror_r(errno, text, sizeof text));
}

static anyn_status read_fully(const struct source *source, uint64_t offset, char *buffer,
                              size_t bytes, size_t *got)
{
    for (*got = 0; *got < bytes;) {
        ssize_t step = source->is_stream ? read(source->descriptor, buffer + *got, bytes - *got)
                                         : pread(source->descriptor, buffer + *got, bytes - *got,
                                                 (off_t)(source->origin + offset + *got));
        if (step == 0)
            break;
        if (step > 0)
            *got += step;
        else if (errno != EINTR)
            return system_failure();
    }
    return ANYN_OK;
}

static anyn_status read_file(const struct source *source, uint64_t offset, char *buffer,
                             size_t bytes, size_t *got)
{
    size_t due = offset < source->size ? min_u64(bytes, source->size - offset) : 0;
    TRY(read_fully(source, offset, buffer, due, got));
    if (*got < due)
        return FAIL(ANYN_INVALID, "shrank from %" PRIu64 " bytes while it was being read",
                    source->size);
    return ANYN_OK;
}

static anyn_status consume(struct source *source, char *buffer, size_t bytes, size_t *got)
{
    *got = 0;
    if (source->size != UNKNOWN_SIZE)
        return ANYN_OK;
    TRY(source->pull ? source->pull(source->pull_context, buffer, bytes, got)
                     : read_fully(source, 0, buffer, bytes, got));
    source->consumed += *got;
    if (*got < bytes)
        source->size = source->consumed;
    return ANYN_OK;
}

static anyn_status read_stream(struct source *source, uint64_t offset, char *buffer, size_t bytes,
                               size_t *got)
{
    while (source->consumed < offset && source->size == UNKNOWN_SIZE) {
        char unwanted[16384];
        TRY(consume(source, unwanted, min_u64(sizeof unwanted, offset - source->consumed), got));
    }
    return consume(source, buffer, bytes, got);
}

anyn_status source_read(struct source *source, uint64_t offset, void *buffer, size_t bytes,
                        size_t *got)
{
    size_t held = 0;
    if (offset < source->head_bytes) {
        held = min_u64(bytes, source->head_bytes - offset);
        memcpy(buffer, source->head + offset, held);
    }
    char *rest = (char *)buffer + held;
    TRY(source->is_stream ? read_stream(source, offset + held, rest, bytes - held, got)
                          : read_file(source, offset + held, rest, bytes - held, got));
    *got += held;
    return ANYN_OK;
}

anyn_status source_look_for_end(struct source *source, uint64_t expected)
{
    /* One byte is proof enough of too many, and the stream may never end. */
    char extra;
    size_t got;
    return source->size == UNKNOWN_SIZE ? source_read(source, expected, &extra, 1, &got) : ANYN_OK;
}

anyn_status source_load(struct source *source, uint64_t offset, uint64_t bytes,
                        struct buffer *buffer)
{
    uint64_t step = source->is_stream ? PIPE_BYTES : source->size;
    size_t wanted;
    size_t got;
    do {
        wanted = min_u64(step, bytes - buffer->size);
        TRY(buffer_reserve(buffer, wanted + 1));
        TRY(source_read(source, offset + buffer->size, buffer->data + buffer->size, wanted, &got));
        buffer->size += got;
    } while (got == wanted && buffer->size < bytes && source->is_stream);
    buffer->data[buffer->size] = '\0';
    return ANYN_OK;
}

anyn_status source_load_whole(struct source *source, uint64_t limit, const char *kind,
                              struct buffer *buffer)
{
    if (source->is_stream || source->size <= limit)
        TRY(source_load(source, 0, limit + 1, buffer));
    if (source->size > limit)
        return FAIL(ANYN_INVALID, "is larger than the limit of %" PRIu64 " bytes for %s", limit,
                    kind);
    return ANYN_OK;
}

anyn_status source_write(const struct source *temporary, uint64_t offset, const void *data,
                         size_t bytes)
{
    int descriptor = temporary->descriptor;
    for (size_t done = 0; done < bytes;) {
        ssize_t step =
            pwrite(descriptor, (const char *)data + done, bytes - done, (off_t)(offset + done));
        if (step >= 0)
            done += step;
        else if (errno != EINTR)
            return blame("cannot write a temporary copy in TMPDIR", system_failure());
    }
    return ANYN_OK;
}

/* Every byte keeps its offset. */
static anyn_status copy_stream(struct source *source, const struct source *copy)
{
    TRY(source_write(copy, 0, source->head, source->head_bytes));
    while (source->size == UNKNOWN_SIZE) {
        char block[65536];
        size_t got;
        TRY(consume(source, block, sizeof block, &got));
        TRY(source_write(copy, source->consumed - got, block, got));
    }
    return ANYN_OK;
}

anyn_status source_open_temporary(struct source *source, uint64_t size)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/anyn-XXXXXX", folder && *folder ? folder : P_tmpdir);
    *source = (struct source){.descriptor = mkostemp(path, O_CLOEXEC), .size = size};
    if (source->descriptor < 0)
        return blame("cannot make a temporary copy in TMPDIR", system_failure());
    unlink(path);
    return ANYN_OK;
}

anyn_status source_make_seekable(struct source *source)
{
    if (!source->is_stream)
        return ANYN_OK;
    struct source copy;
    TRY(source_open_temporary(&copy, 0));
    anyn_status status = copy_stream(source, &copy);
    source_close(source);
    source->descriptor = copy.descriptor;
    source->is_stream = false;
    return status;
}

static anyn_status read_head(struct source *source)
{
    size_t got;
    TRY(source_read(source, 0, source->head, sizeof source->head, &got));
    source->head_bytes = got;
    return ANYN_OK;
}

anyn_status source_connect(struct source *source, const char *path)
{
    int descriptor = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *source = (struct source){.descriptor = descriptor, .size = UNKNOWN_SIZE};
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        return system_failure();
    if (!is_standard_input(path))
        fcntl(descriptor, F_SETFL, 0); /* reads are to wait */

    /* The files in /proc claim to be empty, and must be read to the end to know. */
    source->is_stream = !S_ISREG(facts.st_mode) || facts.st_size == 0;
    if (!source->is_stream) {
        source->origin = min_u64(lseek(descriptor, 0, SEEK_CUR), facts.st_size);
        source->size = facts.st_size - source->origin;
    }
    if (S_ISFIFO(facts.st_mode))
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES); /* a refusal costs only speed */
    return ANYN_OK;
}

anyn_status source_start(struct source *source)
{
    static const char lfs_pointer[] = "version https://git-lfs.github.com/spec/";
    /* A named pipe reads as empty until its writer has come. */
    while (poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, -1) < 0)
        if (errno != EINTR)
            return system_failure();
    TRY(read_head(source));
    if (source_starts_with(source, lfs_pointer, strlen(lfs_pointer)))
        return FAIL(ANYN_INVALID,
                    "is a Git LFS pointer, and not the data: fetch that with `git lfs pull`");
    return ANYN_OK;
}

anyn_status source_open(struct source *source, const char *path)
{
    TRY(source_connect(source, path));
    return source_start(source);
}

bool source_is_file(const struct source *source, const struct stat *file)
{
    struct stat facts;
    return fstat(source->descriptor, &facts) == 0 && is_same_file(&facts, file);
}

anyn_status source_open_stream(struct source *source, pull_function *pull, void *context)
{
    *source = (struct source){.descriptor = -1,
                              .pull = pull,
                              .pull_context = context,
                              .is_stream = true,
                              .size = UNKNOWN_SIZE};
    return read_head(source);
}

void source_close(struct source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    source->descriptor = -1;
}
