#include "server/uploads.h"

#include "formats/format.h"

#include <inttypes.h>

/* NULL if there is none. */
static struct upload *upload_named(const struct uploads *uploads, const char *name)
{
    for (int i = 0; i < uploads->count; i++)
        if (strcmp(uploads->list[i]->name, name) == 0)
            return uploads->list[i];
    return NULL;
}

/* ---- As a job's supplier ------------------------------------------------------------------- */

static anyn_status connect_upload(struct supplier *supplier, const char *name,
                                  struct source *source)
{
    const struct upload *upload = upload_named((struct uploads *)supplier, name);
    if (!upload)
        return FAIL(ANYN_INVALID, "was not uploaded");
    *source =
        (struct source){.descriptor = store_share(&upload->store), .size = upload->store.file.size};
    return source->descriptor >= 0 ? ANYN_OK : FAIL(ANYN_NO_MEMORY, "too many files are open");
}

static enum refusal count_decoded(struct uploads *uploads, uint128 bytes)
{
    uint64_t limit = uploads->limits->decoded_bytes;
    bool fits = bytes <= limit &&
                atomic_fetch_add(&uploads->decoded_bytes, (uint64_t)bytes) + bytes <= limit;
    return fits ? ACCEPTED : DECODED_LIMIT;
}

static enum refusal decode(struct uploads *uploads, struct array_file *file,
                           const struct reading *reading)
{
    uint64_t limit = uploads->limits->decoded_bytes;
    struct decoded_copy *copy = &upload_named(uploads, file->path)->copy;
    struct decoder_order order = {*reading, limit - min_u64(uploads->decoded_bytes, limit),
                                  uploads->limits->job_seconds};
    ADMIT(decoded_copy_make(copy, file, &order, &uploads->listener));
    return count_decoded(uploads, copy->file.size - ELEMENTS_OFFSET);
}

static enum refusal list_within_limit(struct uploads *uploads, struct array_file *file,
                                      const struct reading *reading)
{
    if (file->format == &checkpoint_format)
        return FAIL(BAD_INPUT, "looks like a checkpoint's index, and an upload may not name other "
                               "files; upload the shards themselves");
    if (array_file_is_plain(file))
        ADMIT(refusal_for(file->format->list_arrays(file, reading)));
    else
        ADMIT(decode(uploads, file, reading));
    ADMIT(refusal_for(array_file_check_size(file))); /* which gives a raw file its length */
    for (size_t i = 0; uploads->weigh && i < file->array_count; i++)
        if (!file->arrays[i].not_numbers && reading_wants(reading, file->arrays[i].name))
            ADMIT(count_decoded(uploads, uploads->weigh(uploads->request, &file->arrays[i])));
    return ACCEPTED;
}

static anyn_status list_upload(struct supplier *supplier, struct array_file *file,
                               const struct reading *reading)
{
    struct uploads *uploads = (struct uploads *)supplier;
    enum refusal refusal = list_within_limit(uploads, file, reading);
    if (refusal == ACCEPTED)
        return ANYN_OK;
    if (refusal == DECODED_LIMIT)
        set_message("decoded and worked on, it is past the limit of %" PRIu64
                    " bytes for a request (--max-decoded)",
                    uploads->limits->decoded_bytes);
    enum refusal none = ACCEPTED;
    atomic_compare_exchange_strong(&uploads->refusal, &none, refusal);
    return ANYN_INVALID;
}

void uploads_begin_run(struct uploads *uploads, struct listener listener, weigher *weigh,
                       const void *request)
{
    uploads->weigh = weigh;
    uploads->request = request;
    uploads->listener = listener;
    uploads->decoded_bytes = 0;
    uploads->refusal = ACCEPTED;
}

enum refusal uploads_end_run(struct uploads *uploads, anyn_status status)
{
    for (int i = 0; i < uploads->count; i++)
        decoded_copy_free(&uploads->list[i]->copy);
    return status != ANYN_OK && uploads->refusal != ACCEPTED ? uploads->refusal
                                                             : refusal_for(status);
}

/* ---- Receiving ----------------------------------------------------------------------------- */

void uploads_start(struct uploads *uploads, const struct limits *limits)
{
    uploads->supplier = (struct supplier){connect_upload, list_upload};
    uploads->limits = limits;
}

enum refusal uploads_add(struct uploads *uploads, const char *claimed, char **name)
{
    enum { LONGEST_NAME = 240 }; /* leaves room for a number */
    if (uploads->count == MAX_UPLOADS)
        return FAIL(UPLOAD_LIMIT, "the limit is %d files in a request", MAX_UPLOADS);
    struct upload *upload = calloc(1, sizeof *upload);
    if (!upload)
        return refusal_for(out_of_memory());
    *name = upload->name;
    const char *given = *claimed && !is_standard_input(claimed) ? claimed : "upload";
    int length = snprintf(upload->name, sizeof upload->name, "%.*s", LONGEST_NAME, given);
    for (int number = 2; upload_named(uploads, upload->name); number++)
        snprintf(upload->name + length, sizeof upload->name - length, " (%d)", number);
    uploads->list[uploads->count++] = upload;
    return uploads_append(uploads, "", 0);
}

enum refusal uploads_append(struct uploads *uploads, const char *data, size_t bytes)
{
    return store_append(&uploads->list[uploads->count - 1]->store, data, bytes, uploads->limits);
}

void uploads_free(struct uploads *uploads)
{
    while (uploads->count != 0) {
        struct upload *upload = uploads->list[--uploads->count];
        store_free(&upload->store);
        free(upload);
    }
}
