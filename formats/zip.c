#include "formats/zip.h"

#include "core/shared.h"

#include <stdio.h>

enum { STORED = 0, ENCRYPTED_FLAG = 1 };

static ssize_t read_archive(void *context, char *buffer, size_t bytes)
{
    struct zip *zip = context;
    size_t got;
    if (source_read(zip->source, zip->position, buffer, bytes, &got) != ANYN_OK) {
        zip->source_failed = true;
        return -1;
    }
    zip->position += got;
    return (ssize_t)got;
}

static int seek_archive(void *context, off64_t *offset, int whence)
{
    struct zip *zip = context;
    zip->position = source_position(zip->source, zip->position, *offset, whence);
    *offset = (off64_t)zip->position;
    return 0;
}

/* minizip reads the directory a byte at a time, so it needs stdio's buffer. */
static void *open_archive(void *context, const void *path, int mode)
{
    (void)path;
    (void)mode;
    return fopencookie(context, "r",
                       (cookie_io_functions_t){.read = read_archive, .seek = seek_archive});
}

static anyn_status damaged(const struct zip *zip, const char *how)
{
    return zip->source_failed ? ANYN_INVALID : FAIL(ANYN_INVALID, "cut short or damaged: %s", how);
}

anyn_status zip_open(struct zip *zip, struct source *source)
{
    TRY(source_make_seekable(source)); /* the directory is at the end */
    zip->source = source;
    zlib_filefunc64_def access;
    fill_fopen64_filefunc(&access);
    access.zopen64_file = open_archive;
    access.opaque = zip;
    zip->archive = unzOpen2_64("", &access);
    unz_global_info64 facts;
    if (!zip->archive || unzGetGlobalInfo64(zip->archive, &facts) != UNZ_OK)
        return damaged(zip, "it does not end in a zip directory");
    zip->member_count = facts.number_entry;
    return ANYN_OK;
}

void zip_close(struct zip *zip)
{
    if (zip->archive)
        unzClose(zip->archive);
}

anyn_status zip_next_entry(struct zip *zip, bool first, struct zip_entry *entry)
{
    unz_file_info64 facts;
    if ((first ? unzGoToFirstFile(zip->archive) : unzGoToNextFile(zip->archive)) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip->archive, &facts, entry->name, sizeof entry->name, NULL, 0,
                                NULL, 0) != UNZ_OK ||
        unzGetFilePos64(zip->archive, &entry->place) != UNZ_OK)
        return damaged(zip, "its zip directory cannot be read");
    entry->size = facts.uncompressed_size;
    if (facts.flag & ENCRYPTED_FLAG)
        return FAIL(ANYN_INVALID, "'%.200s' is encrypted", entry->name);
    if (facts.compression_method != STORED && facts.compression_method != Z_DEFLATED)
        return FAIL(
            ANYN_INVALID,
            "'%.200s' is compressed by zip method %lu; anyn reads stored and deflated members",
            entry->name, facts.compression_method);
    if (facts.compressed_size > zip->source->size ||
        (facts.compression_method == STORED && facts.compressed_size != entry->size))
        return damaged(zip, "its zip directory gives a size that cannot be");
    return ANYN_OK;
}

static anyn_status pull_member(void *context, char *buffer, size_t bytes, size_t *got)
{
    struct zip *zip = context;
    for (*got = 0; *got < bytes;) {
        int step =
            unzReadCurrentFile(zip->archive, buffer + *got, min_u64(bytes - *got, INT32_MAX));
        if (step < 0)
            return damaged(zip, "it cannot be unpacked");
        if (step == 0)
            break;
        *got += step;
    }
    return ANYN_OK;
}

anyn_status zip_enter(struct zip *zip, const unz64_file_pos *place)
{
    if (unzGoToFilePos64(zip->archive, place) != UNZ_OK ||
        unzOpenCurrentFile(zip->archive) != UNZ_OK)
        return damaged(zip, "it is not what the zip directory says");
    return source_open_stream(&zip->member, pull_member, zip);
}

anyn_status zip_leave(struct zip *zip)
{
    return unzCloseCurrentFile(zip->archive) == UNZ_OK ? ANYN_OK
                                                       : damaged(zip, "its checksum is wrong");
}
