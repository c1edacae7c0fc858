#include "formats/zip_member.h"

#include "core/shared.h"

/* The header before each member. Its name and its extra fields follow it. */
enum { NAME_LENGTH_AT = 26, EXTRA_LENGTH_AT = 28, HEADER_BYTES = 30 };

enum { FIRST_READ_BYTES = 1024 }; /* listing an archive needs only the start of each member */

static anyn_status read_packed(struct zip_member *member, void *buffer, size_t bytes, size_t *got)
{
    TRY(source_read(member->archive, member->next, buffer,
                    min_u64(bytes, member->end - member->next), got));
    member->next += *got;
    return ANYN_OK;
}

static anyn_status inflate_some(struct zip_member *member)
{
    z_stream *inflater = &member->inflater;
    if (inflater->avail_in == 0) {
        size_t got;
        TRY(read_packed(member, member->packed,
                        inflater->total_in ? sizeof member->packed : FIRST_READ_BYTES, &got));
        inflater->next_in = member->packed;
        inflater->avail_in = got;
    }
    int outcome = libz.inflate(inflater, Z_NO_FLUSH);
    member->inflated_all = outcome == Z_STREAM_END;
    if (outcome == Z_MEM_ERROR)
        return out_of_memory();
    return outcome == Z_OK || outcome == Z_STREAM_END ? ANYN_OK
                                                      : zip_damaged("it cannot be inflated");
}

static anyn_status read_inflated(struct zip_member *member, char *buffer, size_t bytes, size_t *got)
{
    z_stream *inflater = &member->inflater;
    inflater->next_out = (unsigned char *)buffer;
    for (*got = 0; *got < bytes && !member->inflated_all;
         *got = (char *)inflater->next_out - buffer) {
        inflater->avail_out = min_u64(bytes - *got, UINT32_MAX);
        TRY(inflate_some(member));
    }
    return ANYN_OK;
}

static anyn_status pull(void *context, char *buffer, size_t bytes, size_t *got)
{
    struct zip_member *member = context;
    TRY(member->entry.is_deflated ? read_inflated(member, buffer, bytes, got)
                                  : read_packed(member, buffer, bytes, got));
    member->checksum = libz.crc32_z(member->checksum, (const unsigned char *)buffer, *got);
    return ANYN_OK;
}

static anyn_status start_inflater(struct zip_member *member)
{
    z_stream *inflater = &member->inflater;
    inflater->avail_in = 0;
    member->inflated_all = false;
    if ((member->has_inflater ? libz.inflateReset(inflater) : libz_start(inflater, -MAX_WBITS)) !=
        Z_OK)
        return out_of_memory();
    member->has_inflater = true;
    return ANYN_OK;
}

anyn_status zip_member_open(struct zip_member *member, struct source *archive,
                            const struct zip_entry *entry)
{
    unsigned char header[HEADER_BYTES];
    size_t got;
    TRY(libz_load());
    TRY(source_read(archive, entry->header_at, header, sizeof header, &got));
    if (got < sizeof header || memcmp(header, "PK\3\4", 4) != 0)
        return zip_damaged("it is not where the zip directory says");
    member->next = entry->header_at + sizeof header + zip_field(header + NAME_LENGTH_AT, 2) +
                   zip_field(header + EXTRA_LENGTH_AT, 2);
    if (member->next > archive->size || entry->packed_size > archive->size - member->next)
        return zip_damaged("the zip directory says that it ends past the end of the file");
    member->end = member->next + entry->packed_size;
    member->archive = archive;
    member->entry = *entry;
    member->checksum = 0;
    if (entry->is_deflated)
        TRY(start_inflater(member));
    return source_open_stream(&member->content, pull, member);
}

anyn_status zip_member_verify(const struct zip_member *member)
{
    return member->checksum == member->entry.checksum ? ANYN_OK
                                                      : zip_damaged("its checksum is wrong");
}

void zip_member_free(struct zip_member *member)
{
    if (member->has_inflater)
        libz.inflateEnd(&member->inflater);
}
