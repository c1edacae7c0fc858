#include "formats/zip.h"

#include "formats/loader.h"

#include <minizip/unzip.h>

/* clang-format off */
#define FOR_EACH_MINIZIP_CALL(X)                                                                   \
    X(fill_fopen64_filefunc) X(unzOpen2_64) X(unzGetGlobalInfo64) X(unzClose) X(unzGetOffset64)    \
    X(unzGoToNextFile) X(unzGetCurrentFileInfo64)
/* clang-format on */
static struct {
    FOR_EACH_MINIZIP_CALL(CALL_POINTER)
} minizip;

enum { STORED = 0, ENCRYPTED_FLAG = 1, ZIP64_FIELD_ID = 1 };

/* The directory's record of an entry. */
enum { PACKED_SIZE_AT = 20, SIZE_AT = 24, HEADER_PLACE_AT = 42, RECORD_BYTES = 46 };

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

/* The stream is the zip's own, since minizip would lose it if it ran out of memory. */
static void *lend_stream(void *zip, const void *path, int mode)
{
    (void)path;
    (void)mode;
    return ((struct zip *)zip)->stream;
}

static int keep_stream(void *context, void *stream)
{
    (void)context;
    (void)stream;
    return 0;
}

/* Otherwise minizip takes what lies past the end of the file for zeros. */
static int count_short_read_as_error(void *context, void *stream)
{
    (void)context;
    (void)stream;
    return true;
}

static anyn_status damaged(const struct zip *zip, const char *how)
{
    return zip->source_failed ? ANYN_INVALID : zip_damaged(how);
}

anyn_status zip_open(struct zip *zip, struct source *source)
{
    TRY(load_library(LIBMINIZIP_FILE, FOR_EACH_MINIZIP_CALL(CALL_NAME), &minizip));
    TRY(source_make_seekable(source)); /* the directory is at the end */
    zip->source = source;
    /* minizip reads the directory a byte at a time, so it needs stdio's buffer. */
    zip->stream =
        fopencookie(zip, "r", (cookie_io_functions_t){.read = read_archive, .seek = seek_archive});
    if (!zip->stream)
        return out_of_memory();
    zlib_filefunc64_def access;
    minizip.fill_fopen64_filefunc(&access);
    access.zopen64_file = lend_stream;
    access.zclose_file = keep_stream;
    access.zerror_file = count_short_read_as_error;
    access.opaque = zip;
    zip->archive = minizip.unzOpen2_64("", &access);
    unz_global_info64 facts;
    if (!zip->archive || minizip.unzGetGlobalInfo64(zip->archive, &facts) != UNZ_OK)
        return damaged(zip, "it does not end in a zip directory");
    zip->entry_count = facts.number_entry;
    return ANYN_OK;
}

void zip_close(struct zip *zip)
{
    if (zip->archive)
        minizip.unzClose(zip->archive);
    if (zip->stream)
        fclose(zip->stream);
}

/* Each extra field is an id, a length and a content. Gives the length of zip64's, which may be 0.
 */
static size_t find_zip64_field(const unsigned char **at, size_t bytes)
{
    for (const unsigned char *end = *at + bytes; end - *at >= 4;) {
        unsigned id = zip_field(*at, 2);
        size_t length = zip_field(*at + 2, 2);
        *at += 4;
        if (length > (size_t)(end - *at))
            break;
        if (id == ZIP64_FIELD_ID)
            return length;
        *at += length;
    }
    return 0;
}

/* minizip does not tell where a member is; and version 1.1, which Debian 12 and Ubuntu 22.04 have,
 * misses the 64-bit values that stand in for any of these three that is 0xffffffff. */
static anyn_status read_extent(struct zip *zip, size_t extra_bytes, struct zip_entry *entry)
{
    unsigned char record[RECORD_BYTES] = {0};
    size_t got;
    TRY(source_read(zip->source, minizip.unzGetOffset64(zip->archive), record, sizeof record,
                    &got));
    entry->size = zip_field(record + SIZE_AT, 4);
    entry->packed_size = zip_field(record + PACKED_SIZE_AT, 4);
    entry->header_at = zip_field(record + HEADER_PLACE_AT, 4);

    const unsigned char *wide = zip->extra_fields;
    size_t wide_count = find_zip64_field(&wide, extra_bytes) / sizeof(uint64_t);
    uint64_t *const values[] = {&entry->size, &entry->packed_size, &entry->header_at};
    for (size_t i = 0, taken = 0; i < sizeof values / sizeof *values && taken < wide_count; i++)
        if (*values[i] == UINT32_MAX)
            *values[i] = zip_field(wide + taken++ * sizeof(uint64_t), sizeof(uint64_t));
    return ANYN_OK;
}

/* minizip trusts the count of entries, which wraps if an archive that needs zip64 lacks it. */
static anyn_status check_is_last(struct zip *zip, const unz_file_info64 *facts)
{
    char next[4] = "";
    size_t got;
    uint64_t end = minizip.unzGetOffset64(zip->archive) + RECORD_BYTES + facts->size_filename +
                   facts->size_file_extra + facts->size_file_comment;
    TRY(source_read(zip->source, end, next, sizeof next, &got));
    if (memcmp(next, "PK\1\2", sizeof next) == 0)
        return zip_damaged("its zip directory has more members than it counts");
    return ANYN_OK;
}

anyn_status zip_next_entry(struct zip *zip, struct zip_entry *entry)
{
    unz_file_info64 facts;
    if ((zip->entries_read++ != 0 && minizip.unzGoToNextFile(zip->archive) != UNZ_OK) ||
        minizip.unzGetCurrentFileInfo64(zip->archive, &facts, zip->name, sizeof zip->name,
                                        zip->extra_fields, sizeof zip->extra_fields, NULL,
                                        0) != UNZ_OK)
        return damaged(zip, "its zip directory cannot be read");
    if (zip->entries_read == zip->entry_count)
        TRY(check_is_last(zip, &facts));
    if (facts.flag & ENCRYPTED_FLAG)
        return FAIL(ANYN_INVALID, "'%.200s' is encrypted", zip->name);
    if (facts.compression_method != STORED && facts.compression_method != Z_DEFLATED)
        return FAIL(
            ANYN_INVALID,
            "'%.200s' is compressed by zip method %lu; anyn reads stored and deflated members",
            zip->name, facts.compression_method);
    entry->checksum = facts.crc;
    entry->is_deflated = facts.compression_method == Z_DEFLATED;
    TRY(read_extent(zip, facts.size_file_extra, entry));
    /* Members that shared their bytes could make a small file take hours to read. */
    if (entry->packed_size > zip->source->size - zip->packed_bytes)
        return zip_damaged("its members overlap, or end past the end of the file");
    zip->packed_bytes += entry->packed_size;
    return ANYN_OK;
}
