/* A zip archive's directory, read through minizip. */
#ifndef ANYN_FORMATS_ZIP_H
#define ANYN_FORMATS_ZIP_H

#include "formats/zip_member.h"

/* Start from zeros. It must not be moved. */
struct zip {
    struct source *source;
    uint64_t position;
    bool source_failed; /* and has left a better message than minizip's code would give */
    FILE *stream;
    void *archive;
    uint64_t entry_count, entries_read;
    uint64_t packed_bytes;     /* of those read */
    char name[UINT16_MAX + 1]; /* of the latest entry */
    unsigned char extra_fields[UINT16_MAX];
};

/* Close the archive even if this fails. */
anyn_status zip_open(struct zip *zip, struct source *source);
void zip_close(struct zip *zip);

anyn_status zip_next_entry(struct zip *zip, struct zip_entry *entry);

#endif
