/* The content of one member of a zip archive, as a stream. */
#ifndef ANYN_FORMATS_ZIP_MEMBER_H
#define ANYN_FORMATS_ZIP_MEMBER_H

#include "formats/libz.h"
#include "formats/source.h"

/* What the directory claims about a member. */
struct zip_entry {
    uint64_t header_at, packed_size, size;
    uint32_t checksum;
    bool is_deflated;
};

/* Start from zeros. It must not be moved, and may be opened on one entry after another. */
struct zip_member {
    struct source content;

    struct source *archive;
    struct zip_entry entry;
    uint64_t next, end; /* the packed bytes that have not been read */
    uint32_t checksum;
    z_stream inflater;
    bool has_inflater, inflated_all;
    unsigned char packed[32768];
};

anyn_status zip_member_open(struct zip_member *member, struct source *archive,
                            const struct zip_entry *entry);

/* For a member that has been read to its end. */
anyn_status zip_member_verify(const struct zip_member *member);

void zip_member_free(struct zip_member *member);

static inline anyn_status zip_damaged(const char *how)
{
    return FAIL(ANYN_INVALID, "cut short or damaged: %s", how);
}

/* A little-endian field of a record. */
static inline uint64_t zip_field(const unsigned char *at, size_t bytes)
{
    uint64_t value = 0;
    memcpy(&value, at, bytes);
    return value;
}

#endif
